"""The report on a study, for any tasks."""

from collections.abc import Sequence
from functools import cached_property

from reporter._core.study.checks import cautions
from reporter._core.study.experiment import Experiment
from reporter._core.study.wording import score_name
from reporter._document.blocks import Block, Callout, Heading, Table
from reporter._document.comparison.part import ComparisonPart
from reporter._document.composer import ComposerFor, Layout
from reporter._document.part import callout
from reporter._document.single import SinglePart
from reporter._document.study import opening, tables
from reporter._document.views import Explorer
from reporter._messages import Text, Unbroken, capitalized, commas, msg


class StudyPart:
    def __init__(self, experiment: Experiment, layout: Layout, composer_for: ComposerFor) -> None:
        self._experiment = experiment
        self._layout = layout
        self._composer_for = composer_for
        self._lines = tables.lines_of(experiment, experiment.measures[0])
        self.named = bool(experiment.baseline_name)
        names = (composer_for(runs[0], layout).task_name for runs in experiment.grid.datasets.values())
        self.task_name = commas(dict.fromkeys(names))

    def heading(self) -> Heading:
        return opening.heading(self._experiment)

    def opening(self) -> Sequence[Block]:
        return self.brief()

    def sections(self) -> Sequence[Block]:
        return []

    def one_page(self) -> Sequence[Block]:
        return self.brief()

    def score_table(self) -> Table:
        return tables.matrix(self._experiment, self._lines, self._experiment.challengers)

    def brief(self) -> Sequence[Block]:
        experiment = self._experiment
        table = (
            self.score_table()
            if len(experiment.challengers) > 1
            else tables.by_dataset(experiment, self._lines)
        )
        return [self._verdict, table, *map(callout, cautions(experiment))]

    def gist(self) -> tuple[Text, Text]:
        experiment, scores = self._experiment, []
        systems = (experiment.baseline_name, *opening.ranked(experiment)[:1])
        for line in ([line for line in self._lines if line.dataset == experiment.whole] or self._lines)[:2]:
            found = [experiment.final(line.dataset, system, line.key) for system in systems]
            first, *second = (line.metric.show(runs.mean) if runs else msg("missing") for runs in found)
            label = (
                capitalized(score_name(line.dataset, line.metric))
                if experiment.whole is not None
                else line.label
            )
            scores.append(Unbroken((label, " ", first, *((" → ", each) for each in second))))
        return commas(scores), self._verdict.lead

    def explorers(self) -> list[Explorer]:
        experiment, found = self._experiment, []
        for dataset, contrast in experiment.contrasts.items():
            if dataset in experiment.tested:
                found.append(
                    ComparisonPart(experiment.tested[dataset], self._layout, self._composer_for).explorer()
                )
            else:
                analysis = contrast.analyses[contrast.baseline_name]
                found.append(SinglePart(analysis, self._layout, self._composer_for, "").explorer())
        return found

    @cached_property
    def _verdict(self) -> Callout:
        return opening.verdict(self._experiment)
