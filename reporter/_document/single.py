"""The report on one result, for any task."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from reporter._core.analysis import Analysis
from reporter._core.stats.resampling import DEFAULT_RESAMPLES
from reporter._document import cells
from reporter._document.blocks import (
    Block,
    Callout,
    Card,
    Column,
    Heading,
    Number,
    Paragraph,
    Scorecard,
    Section,
    Table,
)
from reporter._document.composer import ComposerFor, Layout
from reporter._document.diagnosis import error_patterns, suspect_labels
from reporter._document.examples import Gallery
from reporter._document.explorer import Explorer
from reporter._document.method import definition, labelled, method_section, scale_note
from reporter._document.outside import outside_sections, worst_groups
from reporter._document.part import FULL_SCORECARD, LEADING_FINDINGS, callout
from reporter._document.selection import EVERYTHING
from reporter._document.slices import interval_cell, slices_section
from reporter._messages import (
    AsTitle,
    Text,
    Unbroken,
    capitalized,
    clauses,
    commas,
    dotted,
    msg,
    msgn,
    shortened,
)


class SinglePart:
    def __init__(self, analysis: Analysis, layout: Layout, composer_for: ComposerFor, anchor: str) -> None:
        self.named = bool(analysis.evaluation.context.name)
        self._analysis = analysis
        self._evaluation = analysis.evaluation
        self._layout = layout
        self._anchor = anchor
        self._composer = composer_for(analysis.evaluation, layout)
        self.task_name = self._composer.task_name

    def heading(self) -> Heading:
        evaluation = self._evaluation
        facts = [evaluation.unit.counted(len(evaluation)), *self._composer.facts()]
        facts += [scale_note(evaluation, evaluation.headline), msg("95% intervals")]
        title = shortened(evaluation.context.name, 120) or msg("{task} results", task=self.task_name)
        return Heading(msg("{task} report", task=self.task_name), title, dotted(*facts))

    def opening(self) -> Sequence[Block]:
        evaluation = self._evaluation
        cards = [
            Card(
                self._composer.label(key), self._score(key).shown, self._interval(key).shown, opens=EVERYTHING
            )
            for key in evaluation.headline
        ]
        cards += self._composer.context_cards()[: max(FULL_SCORECARD - len(cards), 0)]
        preset = evaluation.context.preset
        scorecard = Scorecard(tuple(cards), evaluation.presets[preset].reason if preset else "")
        blocks: list[Block] = [scorecard, *(self._callouts[:LEADING_FINDINGS] or [self._all_clear()])]
        if further := self._callouts[LEADING_FINDINGS:]:
            pointer = msgn(
                "{count} more finding under “Further findings”.",
                "{count} more findings under “Further findings”.",
                len(further),
            )
            blocks.append(Paragraph(pointer, muted=True))
        return blocks

    def sections(self) -> Sequence[Block]:
        further = tuple(self._callouts[LEADING_FINDINGS:])
        return [
            *self._explanations,
            *([Section(msg("Further findings"), further)] if further else []),
            *slices_section(self._analysis, self._layout),
            *error_patterns(self._analysis.patterns if self._layout.examples else None, self._composer),
            *suspect_labels(self._evaluation.suspects([self._evaluation]), self._composer),
            *self._examples(),
            self._all_scores(),
            self._method(),
        ]

    def one_page(self) -> Sequence[Block]:
        return [*self.opening(), *self._explanations[:1]]

    def score_tables(self) -> Sequence[Table]:
        return [self._score_table()]

    def _score_table(self) -> Table:
        keys = dict.fromkeys([*self._evaluation.headline, *self._evaluation.outside])
        rows = tuple((self._composer.label(key), self._score(key), self._interval(key)) for key in keys)
        return Table(
            (cells.words(msg("Metric")), Column(msg("Score")), Column(cells.INTERVAL)), rows, sortable=False
        )

    def brief(self) -> Sequence[Block]:
        slices = slices_section(self._analysis, self._layout) if self._layout.by else ()
        return [self._score_table(), *map(callout, self._analysis.observations), *slices]

    def gist(self) -> tuple[Text, Text]:
        evaluation, found = self._evaluation, self._analysis.observations
        scores = [
            Unbroken((evaluation.metric(key).label, " ", self._score(key).shown))
            for key in evaluation.headline[:2]
        ]
        return commas(scores), found[0].lead if found else msg("No findings.")

    @cached_property
    def _explanations(self) -> list[Section]:
        return [*self._composer.sections(), *outside_sections(self._analysis, self._layout)]

    def explorers(self) -> Sequence[Explorer]:
        return [self._explorer]

    @cached_property
    def _explorer(self) -> Explorer:
        title = dotted(shortened(self._evaluation.context.name, 60), self.task_name)
        return Explorer(title, self._composer, self._analysis.slicings)

    def _score(self, key: str) -> Number:
        return cells.score(self._evaluation.metric(key), self._evaluation.scores[key])

    def _interval(self, key: str) -> Number:
        return interval_cell(self._evaluation, key, self._analysis.intervals[key])

    @cached_property
    def _callouts(self) -> list[Callout]:
        return [
            callout(
                observation,
                self._finding_anchor(number) if observation.items and self._layout.examples else "",
            )
            for number, observation in enumerate(self._analysis.observations)
        ]

    def _finding_anchor(self, number: int) -> str:
        return f"{self._anchor}-finding-{number + 1}"

    def _all_clear(self) -> Callout:
        detail = msgn(
            "The {count} check under “Method” passed. They do not judge whether the scores are high enough.",
            "The {count} checks under “Method” passed. They do not judge whether the scores are high enough.",
            len(self._analysis.passed),
        )
        return Callout(msg("No findings."), detail, "good")

    def _examples(self) -> Sequence[Section]:
        gallery = Gallery(self._composer)
        groups = [
            gallery.group(
                AsTitle(found.lead),
                np.array(found.items, dtype=np.int64),
                anchor=self._finding_anchor(number),
                whole=False,
            )
            for number, found in enumerate(self._analysis.observations)
        ]
        if self._layout.examples:
            kinds = [*self._composer.example_groups(), *worst_groups(self._evaluation)]
            groups += [gallery.group(group.title, group.rows) for group in kinds]
        return gallery.section(msg("Examples"), groups)

    def _all_scores(self) -> Section:
        evaluation = self._evaluation
        columns = (
            cells.words(msg("Metric")),
            Column(msg("Score")),
            Column(cells.INTERVAL),
            cells.words(msg("Meaning and formula")),
        )
        rows, explained = [], set()
        for key in evaluation.scores:
            # A family such as precision@k is explained once.
            family = key.partition("@")[:2]
            meaning = "" if family in explained else definition(self._composer, key)
            explained.add(family)
            rows.append((evaluation.metric(key).label, self._score(key), self._interval(key), meaning))
        caption = (
            msg("Scores with one decimal are ×100, as is usual in their field.")
            if scale_note(evaluation, [*evaluation.scores])
            else ""
        )
        return Section(msg("All scores"), (Table(columns, tuple(rows), caption, sortable=False),))

    def _method(self) -> Section:
        intervals = msg(
            "From {count} bootstrap resamples. They show how the scores would vary on another test set of "
            "this size and kind, not between training runs.",
            count=DEFAULT_RESAMPLES,
        )
        steps = [labelled(msg("Intervals"), intervals)]
        if passed := self._analysis.passed:
            checks = clauses([capitalized(passed[0]), *passed[1:]])
            steps.append(labelled(msg("Checks passed"), msg("{items}.", items=checks)))
        return method_section(self._composer, [self._evaluation], *steps)
