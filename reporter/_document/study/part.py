"""The report on a study, for any tasks."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from reporter._core.study.checks import cautions
from reporter._core.study.experiment import Experiment
from reporter._document.blocks import Block, Callout, Heading, Row, Section, Table
from reporter._document.composer import ComposerFor, Layout
from reporter._document.explorer import Explorer
from reporter._document.one_page import Cuttable, one_page
from reporter._document.part import callout
from reporter._document.selection import Opens, Selection
from reporter._document.study import opening
from reporter._document.study.datasets import Datasets
from reporter._document.study.matrix import matrices
from reporter._document.study.method import study_method
from reporter._document.study.overview import Overview
from reporter._messages import commas, msg, sentences


class StudyPart:
    def __init__(self, experiment: Experiment, layout: Layout, composer_for: ComposerFor) -> None:
        self._experiment = experiment
        self._layout = layout
        self._composer_for = composer_for
        measures = experiment.measures if len(experiment.grid.datasets) > 1 else experiment.measures[:1]
        self._overviews = [Overview(experiment, measure, layout, self._opens) for measure in measures]
        self._main = self._overviews[0]
        self._datasets = Datasets(experiment, self._main.ranked, layout, composer_for)
        self.named = bool(experiment.baseline_name)
        names = (composer_for(runs[0], layout).task_name for runs in experiment.grid.datasets.values())
        self.task_name = commas(dict.fromkeys(names))

    def heading(self) -> Heading:
        return opening.heading(self._experiment)

    def opening(self) -> Sequence[Block]:
        (scores,) = self._main.scores()
        return [self._verdict, *self._findings, replace(scores, folded=False)]

    def sections(self) -> Sequence[Block]:
        main = self._main
        return [
            *main.curves(),
            *(main.steps(self._layout.max_rows) if self._layout.is_full else ()),
            *main.datasets(),
            *main.runs(),
            *self._why(),
            *main.settings(self._layout.max_rows),
            *(section for each in self._overviews[1:] for section in (*each.scores(), *each.datasets())),
            *self._datasets.sections(),
            study_method(self._experiment, self._layout, self._composer_for),
        ]

    def one_page(self, room: float) -> Sequence[Block]:
        main, why = self._main, self._why()
        optional: list[Cuttable] = [
            *(each.scores for each in self._overviews[1:]),
            main.datasets,
            main.runs,
            lambda _: why,
            main.settings,
            self._datasets.leading_findings,
        ]
        return one_page(
            self._verdict, self._findings, main.scores, main.curves() or main.first_curves(), optional, room
        )

    def score_tables(self) -> Sequence[Table]:
        experiment, found = self._experiment, []
        # The heading names the score only where it decides between systems.
        several = len(self._overviews) > 1 or (
            len(experiment.grid.datasets) > 1 and not experiment.challengers
        )
        for each in self._overviews:
            about = msg("{metric} on each dataset.", metric=each.metric.label) if several else ""
            for table in matrices(experiment, each.lines, experiment.challengers):
                found.append(replace(table, caption=sentences(about, table.caption)))
        return found

    def brief(self) -> Sequence[Block]:
        scores = [section for each in self._overviews for section in (*each.scores(), *each.datasets())]
        return [
            self._verdict,
            *self._findings,
            *scores,
            *self._main.steps(self._layout.max_rows),
            *self._datasets.leading_findings(self._layout.max_rows // 2),
            *self._datasets.explanations.slices(),
        ]

    def summary(self, rows: int) -> Sequence[Block]:
        return [self._verdict, *self._main.scores(2 * rows)[0].blocks[:1], *self._findings[: rows // 4]]

    def _opens(self, dataset: str) -> Opens:
        own = self._datasets.explanations.explorers.get(dataset)  # the mean has no items
        return Selection((), next(iter(own.values()))) if own else None

    def explorers(self) -> Sequence[Explorer]:
        return [
            explorer for own in self._datasets.explanations.explorers.values() for explorer in own.values()
        ]

    @cached_property
    def _verdict(self) -> Callout:
        return opening.verdict(self._experiment)

    @cached_property
    def _findings(self) -> list[Callout]:
        return [*self._datasets.alarms(), *map(callout, cautions(self._experiment))]

    def _why(self) -> list[Section | Row]:
        sections = [*self._datasets.explanations.reason(), *self._main.uncertainty()]
        return [Row(tuple(sections))] if len(sections) > 1 else [*sections]
