"""What a study's report says about each dataset by itself."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from reporter._core.findings import Observation
from reporter._core.study.experiment import Experiment
from reporter._core.study.grid import MEAN
from reporter._core.study.wording import name, system_name
from reporter._document import cells
from reporter._document.blocks import Block, Callout, Paragraph, Section
from reporter._document.comparison.explaining import Explainer
from reporter._document.comparison.opening import own_findings
from reporter._document.composer import ComposerFor, Layout
from reporter._document.explorer import Explorer, PairExplorer, bound
from reporter._document.part import callout
from reporter._document.selection import Selection
from reporter._document.slices import slices_section
from reporter._document.study import tables
from reporter._document.study.curves import learning_curves
from reporter._document.study.matrix import matrices, matrix_key
from reporter._messages import Text, dotted, listed, msg, msgn, sentences, shortened

_UNTRUSTWORTHY = 1.0  # the stake of a finding that puts the scores themselves in doubt
_MOST_FINDINGS = 2
_MOST_SYSTEMS = 6
_MOST_EXPLAINED = 2


class Datasets:
    def __init__(
        self, experiment: Experiment, ranked: Sequence[str], layout: Layout, composer_for: ComposerFor
    ) -> None:
        self._experiment = experiment
        self._ranked = ranked
        self._layout = layout
        self._composer_for = composer_for
        self._several = len(experiment.grid.datasets) > 1

    def alarms(self) -> list[Callout]:
        """The runs' findings that put scores in doubt, which belong beside the verdict."""
        return [
            self._callout(_shared(each, datasets) if self._several else each, datasets[0])
            for each, datasets in self._findings
            if _is_alarm(each)
        ]

    @property
    def minor_findings(self) -> int:
        return sum(not _is_alarm(each) for each, _ in self._findings)

    @cached_property
    def explorers(self) -> dict[str, dict[str, Explorer]]:
        """By dataset, one for each system beside the baseline or, without such a pair, for the one system."""
        found: dict[str, dict[str, Explorer]] = {}
        for dataset, contrast in self._experiment.contrasts.items():
            prefix = shortened(dataset, 60) if self._several else ""
            if dataset in self._experiment.tested:
                tested = self._experiment.tested[dataset]
                composers = self._explainers[dataset].composers
                found[dataset] = {
                    system: PairExplorer(tested, system, composers) for system in tested.challengers
                }
            else:
                composer = self._composer_for(contrast.baseline, self._layout)
                title = shortened(contrast.baseline_name, 60) or composer.task_name
                found[dataset] = {contrast.baseline_name: Explorer(title, composer, contrast.slicings)}
            for explorer in found[dataset].values():
                explorer.title = dotted(prefix, explorer.title)
        return found

    def _callout(self, finding: Observation, dataset: str) -> Callout:
        own = self.explorers[dataset]
        return bound(callout(finding), own.get(finding.evidence.get("system", ""), next(iter(own.values()))))

    def reason(self) -> list[Section]:
        """The main diagnostic of the largest clear loss on a dataset, or else of the largest clear gain."""
        clear = [each for each in self._experiment.outcomes.values() if each.verdict and each.dataset != MEAN]
        if not clear:
            return []
        outcome = min(clear, key=lambda each: (each.verdict, -abs(each.gain)))
        dataset, system, worse = outcome.dataset, outcome.system, outcome.verdict < 0
        if self._several and len(self._ranked) > 1:
            title = (
                msg("Why {system} lost on {dataset}") if worse else msg("Why {system} gained on {dataset}")
            )
            title = title.given(system=name(system), dataset=name(dataset))
        else:
            # Translators: the name is that of a dataset or of a system.
            title = msg("Why {name} got worse") if worse else msg("Why {name} got better")
            title = title.given(name=name(dataset if self._several else system))
        sections = bound(self._explainers[dataset].reason(system), self.explorers[dataset][system])
        return [replace(each, title=title) for each in sections]

    def slices(self) -> list[Section]:
        """The slices that the reader asked for, for outputs that have no section on each dataset."""
        found = {
            dataset: self._explained(dataset, slices_only=True) for dataset in self._experiment.grid.datasets
        }
        return [
            Section(shortened(dataset, 80) or msg("In detail"), tuple(blocks))
            for dataset, blocks in found.items()
            if blocks
        ]

    @cached_property
    def _explainers(self) -> dict[str, Explainer]:
        tested = self._experiment.tested
        return {
            dataset: Explainer(each, self._layout, self._composer_for) for dataset, each in tested.items()
        }

    def _explained(self, dataset: str, *, slices_only: bool) -> list[Block]:
        if slices_only and not self._layout.by:
            return []
        if dataset not in self._explainers:
            return self._lone(dataset, slices_only=slices_only)
        explainer, ranked = self._explainers[dataset], self._experiment.tested[dataset].ranked
        systems, cut = tables.best_and_worst(ranked, _MOST_EXPLAINED)
        blocks: list[Block] = []
        for system in systems:
            own = explainer.slices(system) if slices_only else explainer.sections(system)
            if own and len(self._ranked) > 1:
                title = msg(
                    "{system} against {baseline}",
                    system=name(system),
                    baseline=name(self._experiment.baseline_name),
                )
                own = [Section(title, tuple(own))]
            blocks += bound(own, self.explorers[dataset][system])
        return [Paragraph(cut, muted=True), *blocks] if cut and blocks else blocks

    def _lone(self, dataset: str, *, slices_only: bool) -> list[Block]:
        """With nothing to compare, one run is explained as its own report would do it."""
        contrast = self._experiment.contrasts[dataset]
        system = contrast.baseline_name
        own = () if slices_only else self._composer_for(contrast.baseline, self._layout).sections()
        blocks = bound(
            [*own, *slices_section(contrast.analyses[system], self._layout)], self.explorers[dataset][system]
        )
        note = msg("What follows is about the median run of {system}.", system=system_name(system))
        return [Paragraph(note, muted=True), *blocks] if blocks and len(contrast.systems) > 1 else [*blocks]

    def sections(self) -> list[Section]:
        found = {dataset: self._blocks(dataset) for dataset in self._experiment.grid.datasets}
        shared = [
            self._callout(_shared(each, datasets), datasets[0])
            for each, datasets in self._findings
            if len(datasets) > 1 and not _is_alarm(each)
        ]
        if not self._several:
            return [Section(msg("In detail"), tuple(blocks)) for blocks in found.values() if blocks]
        # The tables are alike, so one key serves them all.
        key = sentences(
            self._systems[1],
            matrix_key(
                self._experiment,
                [line for dataset in found for line in self._lines(dataset)],
                self._systems[0],
            ),
        )
        each = [Section(shortened(dataset, 80), tuple(blocks)) for dataset, blocks in found.items()]
        return [
            Section(msg("Each dataset"), (*[Paragraph(key, muted=True)] * bool(key), *each)),
            *[Section(msg("Findings on several datasets"), tuple(shared))] * bool(shared),
        ]

    @cached_property
    def _systems(self) -> tuple[list[str], Text]:
        return tables.best_and_worst(self._ranked, None if self._layout.detail == "full" else _MOST_SYSTEMS)

    def _lines(self, dataset: str) -> list[tables.Line]:
        contrast = self._experiment.contrasts[dataset]
        return tables.score_lines(
            self._experiment, dataset, contrast.keys if self._layout.detail == "full" else contrast.headline
        )

    @cached_property
    def _findings(self) -> list[tuple[Observation, list[str]]]:
        """The runs' own findings, each once with the datasets that have it word for word."""
        found: dict[str, tuple[Observation, list[str]]] = {}
        for dataset, contrast in self._experiment.contrasts.items():
            for each in own_findings(contrast):
                found.setdefault(each.message, (each, []))[1].append(dataset)
        return list(found.values())

    def _blocks(self, dataset: str) -> list[Block]:
        experiment, full = self._experiment, self._layout.detail == "full"
        contrast = experiment.contrasts[dataset]
        composer = self._composer_for(contrast.baseline, self._layout)
        blocks: list[Block] = []
        if self._several:
            size = contrast.baseline.unit.counted(len(contrast.baseline))
            links = tuple(
                (shortened(system, 40), Selection((), each))
                for system, each in self.explorers[dataset].items()
            )
            blocks.append(
                Paragraph(dotted(composer.task_name, size, *composer.facts()), muted=True, links=links)
            )
        lines = self._lines(dataset)
        if self._several or full or (self._ranked and len(lines) > len(contrast.distinct(contrast.primary))):
            *first, last = matrices(experiment, lines, self._systems[0])
            caption = "" if self._several else sentences(self._systems[1], last.caption)
            blocks += [*(replace(table, caption="") for table in first), replace(last, caption=caption)]
        if self._several and (plot := learning_curves(experiment, dataset, self._ranked, explained=False)):
            blocks.append(plot)
        own = [each for each, datasets in self._findings if datasets == [dataset] and not _is_alarm(each)]
        shown = own if full else own[:_MOST_FINDINGS]
        blocks += [self._callout(each, dataset) for each in shown]
        if cut := cells.cut(
            len(shown),
            msgn("{count} finding", "{count} findings", len(own)),
            msg("The full report has them all."),
        ):
            blocks.append(Paragraph(cut, muted=True))
        return [*blocks, *self._explained(dataset, slices_only=not full)]


def _is_alarm(finding: Observation) -> bool:
    return finding.severity == "warning" and finding.stake >= _UNTRUSTWORTHY


def _shared(finding: Observation, datasets: Sequence[str]) -> Observation:
    return replace(
        finding,
        lead=msg(
            "On {datasets}: {finding}", datasets=listed([*map(name, datasets)], 2), finding=finding.lead
        ),
    )
