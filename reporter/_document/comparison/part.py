"""The report on a comparison, for any task."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from reporter._core.comparison.contrast import Contrast
from reporter._core.comparison.verdicts import scope, verdicts
from reporter._core.findings import Observation
from reporter._core.wording import counted, quoted
from reporter._document import cells
from reporter._document.blocks import (
    Block,
    Callout,
    Heading,
    Paragraph,
    Row,
    Section,
    Table,
    Text,
    plain,
)
from reporter._document.comparison import opening, tables
from reporter._document.composer import ComposerFor, Layout
from reporter._document.examples import Gallery
from reporter._document.explorer import comparison_explorer
from reporter._document.method import definition, labelled, method_section, scale_note
from reporter._document.part import LEADING_FINDINGS, callout
from reporter._document.slices import shown_columns
from reporter._document.text import unbroken, with_names
from reporter._document.views import Explorer
from reporter._messages import dotted

_CUT_OFF = re.compile(r"@\d+")
_MOST_EXPLAINED = 2
_MOST_FURTHER_FINDINGS = 8
_SERIOUS = 0.01  # a system's own finding reaches page one when this much score is at stake


class ComparisonPart:
    named = True

    def __init__(self, contrast: Contrast, layout: Layout, composer_for: ComposerFor) -> None:
        self._contrast = contrast
        self._layout = layout
        self._composers = {name: composer_for(contrast[name], layout) for name in contrast.analyses}
        self._baseline = self._composers[contrast.baseline_name]
        self._ranked = tables.ranked(contrast)
        self._two = len(self._ranked) == 1

    def heading(self) -> Heading:
        contrast, baseline = self._contrast, self._contrast.baseline
        shared = [
            fact
            for fact in self._baseline.facts()
            if all(fact in each.facts() for each in self._composers.values())
        ]
        facts = [counted(len(baseline), baseline.unit), *shared, scale_note(baseline, contrast.headline)]
        who = tables.system_name(self._ranked[0], 60) if self._two else counted(len(self._ranked), "system")
        return Heading(
            f"{getattr(self._baseline, 'kicker', '') or self._baseline.task_name} comparison",
            f"{who} against {tables.system_name(contrast.baseline_name, 60)}",
            dotted(*facts, "paired 95% intervals"),
        )

    def opening(self) -> Sequence[Block]:
        scores: Block = (
            opening.scorecard(self._contrast, self._composers[self._ranked[0]], self._baseline)
            if self._two
            else tables.leaderboard(self._contrast)
        )
        return [self._verdict, scores, *map(callout, self._warnings)]

    def sections(self) -> Sequence[Block]:
        contrast = self._contrast
        forests = tables.forests(contrast)
        plots: list[Block] = [
            Row(tuple(pair)) if len(pair := forests[start : start + 2]) > 1 else pair[0]
            for start in range(0, len(forests), 2)
        ]
        if self._two:
            blocks: list[Block] = [
                Section("Is the change real?", (*plots, self._record())),
                *self._explained(self._ranked[0]),
            ]
        else:
            blocks = [
                Section("Changes from the baseline", (*plots, Paragraph(self._detail_note(), muted=True)))
            ]
            for name in self._detailed:
                title = with_names(f"{quoted(name)} against {quoted(contrast.baseline_name)}")
                verdict = opening.verdict_on_one(self._main_findings[name])
                headline = tables.changes_table(contrast, name, contrast.headline)
                blocks.append(Section(title, (verdict, headline, *self._explained(name))))
        blocks += self._further_findings()
        if self._two:
            blocks.append(
                Section("All scores", (tables.changes_table(contrast, self._ranked[0], contrast.keys),))
            )
        return [*blocks, self._method()]

    def score_table(self) -> Table:
        return tables.leaderboard(self._contrast, with_record=not self._two)

    def brief(self) -> Sequence[Block]:
        contrast, name = self._contrast, self._ranked[0]
        table = tables.changes_table(contrast, name, contrast.headline) if self._two else self.score_table()
        slices = [each for name in self._detailed for each in self._slices(name)] if self._layout.by else ()
        return [self._verdict, table, *map(callout, self._warnings), *slices]

    def gist(self) -> tuple[Text, Text]:
        contrast, name = self._contrast, self._ranked[0]
        scores = []
        for key in contrast.distinct(contrast.headline)[:2]:
            metric = contrast.baseline.metric(key)
            before, after = (
                metric.show(system.scores[key]) for system in (contrast.baseline, contrast[name])
            )
            scores.append(f"{metric.label} {before} → {after}")
        best = "" if self._two else f" for {quoted(name)}"
        message = plain(self._verdict.lead)
        if self._two and self._main_findings[name].code == "metrics-disagree":
            message += f" Better{scope(contrast, name, 1)}, worse{scope(contrast, name, -1)}."
        return with_names(unbroken(scores) + best), with_names(message)

    def explorer(self) -> Explorer:
        return comparison_explorer(self.heading(), self.opening()[:2], self._contrast, self._composers)

    @cached_property
    def _findings(self) -> Sequence[Observation]:
        return verdicts(self._contrast)

    @cached_property
    def _main_findings(self) -> dict[str, Observation]:
        return {
            name: next(each for each in self._findings if each.evidence["system"] == name)
            for name in self._ranked
        }

    @cached_property
    def _verdict(self) -> Callout:
        if self._two:
            return opening.verdict_on_one(self._main_findings[self._ranked[0]])
        return opening.verdict_on_several(self._contrast, self._main_findings)

    @cached_property
    def _other_findings(self) -> list[Observation]:
        lagging = [each for each in self._findings if each.code == "weak-slice"]
        return sorted([*lagging, *opening.own_findings(self._contrast)], key=lambda each: -each.stake)

    @property
    def _warnings(self) -> list[Observation]:
        """Those that reach page one."""
        serious = [
            each for each in self._other_findings if each.severity == "warning" and each.stake >= _SERIOUS
        ]
        return serious[: LEADING_FINDINGS - 1]

    def _further_findings(self) -> Sequence[Section]:
        rest = [each for each in self._other_findings if each not in self._warnings]
        blocks: list[Block] = [*map(callout, rest[:_MOST_FURTHER_FINDINGS])]
        if cut := cells.cut(
            len(blocks), len(rest), "finding", "Each system’s own report has all of its own."
        ):
            blocks.append(Paragraph(cut, muted=True))
        return [Section("Further findings", tuple(blocks))] if blocks else []

    def _record(self) -> Paragraph:
        baseline, name = self._contrast.baseline, self._ranked[0]
        wins, ties, losses = self._contrast.record(name)
        sentence = (
            f"By {baseline.item_quality()[0]}, {quoted(name)} wins on {counted(wins, baseline.unit)}, ties "
            f"on {ties:,} and loses on {losses:,}."
        )
        unmarked = [self._contrast.differences[name, key] for key in self._contrast.keys_with(name, 0)]
        if any(change.low * change.high > 0 for change in unmarked):
            sentence += " An interval can clear zero without a mark: marks go by the stricter, corrected p."
        return Paragraph(with_names(sentence))

    @property
    def _detailed(self) -> list[str]:
        return self._ranked if len(self._ranked) <= _MOST_EXPLAINED else [self._ranked[0], self._ranked[-1]]

    def _detail_note(self) -> str:
        note = "Lines are 95% intervals, not corrected for the number of systems; * and † are."
        if len(self._detailed) < len(self._ranked):
            note += (
                " The highest and lowest scoring systems are explained below; compare another alone for "
                "its details."
            )
        return note

    def _slices(self, name: str) -> Sequence[Section]:
        contrast = self._contrast
        columns, note = shown_columns(contrast.slicings, self._layout)
        drawn = [tables.slice_changes(contrast, name, slicing, self._layout) for slicing in columns]
        word = contrast.baseline.metric(contrast.headline[0]).word
        return [Section(f"Change in {word} by slice", (*drawn, *note))] if drawn else []

    def _explained(self, name: str) -> Sequence[Section]:
        composer = self._composers[name]
        gallery = Gallery(composer, self._baseline)
        groups = [
            gallery.group(f"Got {word}", self._contrast.moved(name, direction))
            for word, direction in (("worse", -1), ("better", 1))
        ]
        return [
            *composer.change_sections(self._baseline),
            *self._slices(name),
            *gallery.section("Examples", groups),
        ]

    def _method(self) -> Section:
        contrast = self._contrast
        test = labelled(
            "Tests",
            f"Intervals come from {contrast.resamples:,} paired bootstrap resamples, and p from "
            f"{contrast.permutations:,} random swaps of the systems’ outputs (two-sided, seed "
            f"{contrast.seed}). Verdicts use p < 0.05 after Holm’s correction for "
            f"{counted(contrast.tests, 'test')}. They allow for the choice of test items, not for variation "
            "between training runs.",
        )
        section = method_section(self._baseline, contrast.systems, test)
        keys = {
            key.partition("@")[:2]: key for key in reversed(contrast.keys if self._two else contrast.headline)
        }
        rows = tuple(
            (
                _CUT_OFF.sub("@k", str(contrast.baseline.metric(key).label)),
                definition(self._baseline, key, worked=False),
            )
            for key in reversed(keys.values())
        )
        meanings = Table((cells.words("Metric"), cells.words("Meaning and formula")), rows, sortable=False)
        return replace(section, blocks=(meanings, *section.blocks))
