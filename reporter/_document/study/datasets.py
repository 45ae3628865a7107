"""What a study's report says about each dataset by itself."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from reporter._core.findings import Observation
from reporter._core.study.experiment import Experiment
from reporter._core.study.wording import name
from reporter._document.blocks import Block, Callout, Paragraph, Section, Table
from reporter._document.comparison.findings import IN_FULL_REPORT, with_cut_stated
from reporter._document.comparison.opening import own_findings
from reporter._document.comparison.tables import all_changes
from reporter._document.composer import ComposerFor, Layout
from reporter._document.explorer import bound
from reporter._document.part import callout
from reporter._document.selection import Selection
from reporter._document.study import tables
from reporter._document.study.curves import learning_curves
from reporter._document.study.explanations import Explanations
from reporter._document.study.matrix import matrices, matrix_key
from reporter._messages import dotted, listed, msg, quoted, sentences, shortened

_UNTRUSTWORTHY = 1.0  # the stake of a finding that puts the scores themselves in doubt
_MOST_FINDINGS = 2
_MOST_SYSTEMS = 6
_ROWS_PER_FINDING = 4


class Datasets:
    def __init__(
        self, experiment: Experiment, ranked: Sequence[str], layout: Layout, composer_for: ComposerFor
    ) -> None:
        self._experiment = experiment
        self._ranked = ranked
        self._layout = layout
        self._composer_for = composer_for
        self._several = len(experiment.grid.datasets) > 1
        self._full = layout.is_full
        self.explanations = Explanations(experiment, ranked, layout, composer_for)

    def alarms(self) -> list[Callout]:
        """The runs' findings that put scores in doubt, which belong beside the verdict."""
        return [self._placed(each, datasets) for each, datasets in self._findings if _is_alarm(each)]

    def leading_findings(self, rows: int) -> list[Section]:
        """The runs' other findings, in about the room of so many rows. Warnings come first."""
        found = [pair for pair in self._findings if not _is_alarm(pair[0])]
        found.sort(key=lambda pair: (pair[0].severity != "warning", -pair[0].stake))
        shown = [self._placed(*pair) for pair in found[: max(rows // _ROWS_PER_FINDING, 1)]]
        blocks = with_cut_stated(shown, len(found))
        return [Section(msg("Further findings"), tuple(blocks))] if found else []

    def _placed(self, finding: Observation, datasets: Sequence[str]) -> Callout:
        """A finding that names its datasets, if the study has several."""
        where = listed([*map(name, datasets)], 2)
        lead = msg("On {datasets}: {finding}", datasets=where, finding=finding.lead)
        return self._callout(replace(finding, lead=lead) if self._several else finding, datasets[0])

    def _callout(self, finding: Observation, dataset: str) -> Callout:
        own = self.explanations.explorers[dataset]
        return bound(callout(finding), own.get(finding.evidence.get("system", ""), next(iter(own.values()))))

    @cached_property
    def _findings(self) -> list[tuple[Observation, list[str]]]:
        """The runs' own findings, each once with the datasets that have it word for word."""
        found: dict[str, tuple[Observation, list[str]]] = {}
        for dataset, contrast in self._experiment.contrasts.items():
            for each in own_findings(contrast):
                found.setdefault(each.message, (each, []))[1].append(dataset)
        return list(found.values())

    def sections(self) -> list[Section]:
        sections = []
        for number, dataset in enumerate(self._experiment.grid.datasets):
            # The datasets' tables and curves are alike, so only the first ones have a key.
            blocks = (
                *self._facts(dataset),
                *self._tables(dataset, keyed=not number),
                *self._curve(dataset, keyed=not number),
                *self._own_findings(dataset),
                *self.explanations.of(dataset, slices_only=not self._full),
            )
            title = (
                msg("Results on {dataset}", dataset=quoted(dataset)) if self._several else msg("In detail")
            )
            sections.append(Section(title, blocks))
        shared = (
            self._placed(each, datasets)
            for each, datasets in self._findings
            if len(datasets) > 1 and not _is_alarm(each)
        )
        sections.append(Section(msg("Findings on several datasets"), tuple(shared)))
        return [section for section in sections if section.blocks]

    def _facts(self, dataset: str) -> list[Paragraph]:
        if not self._several:
            return []
        run = self._experiment.contrasts[dataset].baseline
        composer, explorers = self._composer_for(run, self._layout), self.explanations.explorers[dataset]
        links = tuple((shortened(system, 40), Selection((), each)) for system, each in explorers.items())
        facts = dotted(composer.task_name, run.unit.counted(len(run)), *composer.facts())
        return [Paragraph(facts, muted=True, links=links)]

    def _lines(self, dataset: str) -> list[tables.Line]:
        contrast = self._experiment.contrasts[dataset]
        return tables.score_lines(
            self._experiment, dataset, contrast.keys if self._full else contrast.headline
        )

    def _tables(self, dataset: str, *, keyed: bool) -> list[Table]:
        experiment, lines = self._experiment, self._lines(dataset)
        if self._full and len(self._ranked) == 1 and dataset in experiment.tested:
            table = all_changes(experiment.tested[dataset], self._ranked[0])
            return [table if keyed else replace(table, caption="")]
        above = tables.lines_of(experiment, experiment.measures[0], tables.LONGEST_NAME)
        if not self._several and len(lines) == len(above):
            return []
        if not self._ranked:
            table = tables.by_dataset(experiment, lines, tables.LONGEST_NAME, several=False)
            return [table if keyed else replace(table, caption="")]
        systems, cut = tables.best_and_worst(self._ranked, None if self._full else _MOST_SYSTEMS)
        *first, last = (replace(table, caption="") for table in matrices(experiment, lines, systems))
        if keyed:
            every_line = [line for each in experiment.grid.datasets for line in self._lines(each)]
            last = replace(last, caption=sentences(cut, matrix_key(experiment, every_line, systems)))
        return [*first, last]

    def _curve(self, dataset: str, *, keyed: bool) -> list[Block]:
        plot = self._several and learning_curves(self._experiment, dataset, self._ranked, explained=keyed)
        return [plot] if plot else []

    def _own_findings(self, dataset: str) -> list[Block]:
        own = [each for each, datasets in self._findings if datasets == [dataset] and not _is_alarm(each)]
        shown = [self._callout(each, dataset) for each in own[: None if self._full else _MOST_FINDINGS]]
        return with_cut_stated(shown, len(own), IN_FULL_REPORT)


def _is_alarm(finding: Observation) -> bool:
    return finding.severity == "warning" and finding.stake >= _UNTRUSTWORTHY
