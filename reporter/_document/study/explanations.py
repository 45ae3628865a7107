"""Why a study's scores are what they are on each dataset, and the explorers of its items."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from reporter._core.study.experiment import Experiment
from reporter._core.study.grid import MEAN
from reporter._core.study.wording import name, system_name
from reporter._document.blocks import Block, Paragraph, Section
from reporter._document.comparison.explaining import Explainer
from reporter._document.composer import ComposerFor, Layout
from reporter._document.explorer import Explorer, PairExplorer, bound
from reporter._document.slices import slices_section
from reporter._document.study import tables
from reporter._messages import dotted, msg, shortened

_MOST_EXPLAINED = 2


class Explanations:
    def __init__(
        self, experiment: Experiment, ranked: Sequence[str], layout: Layout, composer_for: ComposerFor
    ) -> None:
        self._experiment = experiment
        self._ranked = ranked
        self._layout = layout
        self._composer_for = composer_for
        self._several = len(experiment.grid.datasets) > 1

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
        found = {dataset: self.of(dataset, slices_only=True) for dataset in self._experiment.grid.datasets}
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

    def of(self, dataset: str, *, slices_only: bool) -> list[Block]:
        """All that explains a dataset's scores, or only the slices that the reader asked for."""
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
