"""The report on a comparison, for any task."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from reporter._core.comparison.contrast import Contrast
from reporter._core.comparison.verdicts import verdicts
from reporter._core.comparison.wording import scope
from reporter._core.findings import Observation
from reporter._document import cells
from reporter._document.blocks import Block, Callout, Heading, Paragraph, Row, Section, Table
from reporter._document.comparison import opening, tables
from reporter._document.composer import ComposerFor, Layout
from reporter._document.examples import Gallery
from reporter._document.explorer import Explorer, PairExplorer, bound
from reporter._document.method import definition, labelled, method_section, scale_note
from reporter._document.part import LEADING_FINDINGS, callout
from reporter._document.selection import BROKEN, CHANGE, FIXED, Selection, where
from reporter._document.slices import shown_columns
from reporter._messages import Text, Unbroken, capitalized, commas, dotted, msg, msgn, quoted, sentences

_AGAINST = msg("{system} against {baseline}")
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
        self.task_name = self._baseline.task_name

    def heading(self) -> Heading:
        contrast, baseline = self._contrast, self._contrast.baseline
        shared = [
            fact
            for fact in self._baseline.facts()
            if all(fact in each.facts() for each in self._composers.values())
        ]
        facts = [baseline.unit.counted(len(baseline)), *shared, scale_note(baseline, contrast.headline)]
        several = msgn("{count} system", "{count} systems", len(self._ranked))
        return Heading(
            msg("{task} comparison", task=self.task_name),
            _AGAINST.given(
                system=tables.system_name(self._ranked[0], 60) if self._two else several,
                baseline=tables.system_name(contrast.baseline_name, 60),
            ),
            dotted(*facts, msg("paired 95% intervals")),
        )

    def opening(self) -> Sequence[Block]:
        scores: Block = (
            opening.scorecard(self._contrast, self._composers[self._ranked[0]], self._baseline)
            if self._two
            else self._leaderboard()
        )
        return [self._verdict, scores, *map(self._callout, self._warnings)]

    def sections(self) -> Sequence[Block]:
        contrast = self._contrast
        forests = tables.forests(contrast)
        plots: list[Block] = [
            Row(tuple(pair)) if len(pair := forests[start : start + 2]) > 1 else pair[0]
            for start in range(0, len(forests), 2)
        ]
        if self._two:
            blocks: list[Block] = [
                Section(msg("Is the change real?"), (*plots, self._record())),
                *self._explained(self._ranked[0]),
            ]
        else:
            blocks = [
                Section(
                    msg("Changes from the baseline"), (*plots, Paragraph(self._detail_note(), muted=True))
                )
            ]
            for name in self._detailed:
                title = _AGAINST.given(system=quoted(name), baseline=quoted(contrast.baseline_name))
                verdict = opening.verdict_on_one(self._main_findings[name])
                headline = tables.changes_table(contrast, name, contrast.headline)
                section = Section(title, (verdict, headline, *self._explained(name)))
                blocks.append(bound(section, self._explorers[name]))
        blocks += self._further_findings()
        if self._two:
            blocks.append(
                Section(msg("All scores"), (tables.changes_table(contrast, self._ranked[0], contrast.keys),))
            )
        return [*blocks, self._method()]

    def one_page(self) -> Sequence[Block]:
        return self.opening()

    def score_tables(self) -> Sequence[Table]:
        return [self.score_table()]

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
            scores.append(Unbroken((metric.label, " ", before, " → ", after)))
        if not self._two:
            return msg(
                "{scores} for {system}", scores=commas(scores), system=quoted(name)
            ), self._verdict.lead
        if self._main_findings[name].code != "metrics-disagree":
            return commas(scores), self._verdict.lead
        split = msg(
            "Better on {better}, worse on {worse}.",
            better=scope(contrast, name, 1),
            worse=scope(contrast, name, -1),
        )
        return commas(scores), sentences(self._verdict.lead, split)

    def explorers(self) -> Sequence[Explorer]:
        return [*self._explorers.values()]

    @cached_property
    def _explorers(self) -> dict[str, Explorer]:
        return {name: PairExplorer(self._contrast, name, self._composers) for name in self._ranked}

    def _leaderboard(self) -> Table:
        table = tables.leaderboard(self._contrast)
        own = zip(table.rows[1:], self.explorers(), strict=True)
        return replace(
            table,
            rows=(table.rows[0], *(bound(row, explorer) for row, explorer in own)),
            opens=(None, *(Selection((), explorer) for explorer in self.explorers())),
        )

    def _callout(self, finding: Observation) -> Callout:
        return bound(
            callout(finding), self._explorers.get(finding.evidence.get("system", ""), self.explorers()[0])
        )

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
        blocks: list[Block] = [*map(self._callout, rest[:_MOST_FURTHER_FINDINGS])]
        total = msgn("{count} finding", "{count} findings", len(rest))
        if cut := cells.cut(len(blocks), total, msg("Each system’s own report has all of its own.")):
            blocks.append(Paragraph(cut, muted=True))
        return [Section(msg("Further findings"), tuple(blocks))] if blocks else []

    def _record(self) -> Paragraph:
        baseline, name = self._contrast.baseline, self._ranked[0]
        wins, ties, losses = self._contrast.record(name)
        record = msg(
            "By {measure}, {system} wins on {wins}, ties on {ties} and loses on {losses}.",
            measure=baseline.item_quality()[0],
            system=quoted(name),
            wins=baseline.unit.counted(wins),
            ties=ties,
            losses=losses,
        )
        unmarked = [self._contrast.differences[name, key] for key in self._contrast.keys_with(name, 0)]
        note = msg("An interval can clear zero without a mark: marks go by the stricter, corrected p.")
        moved = ((wins, msg("Fixed"), FIXED), (losses, msg("Broken"), BROKEN))
        return Paragraph(
            sentences(record, note if any(each.low * each.high > 0 for each in unmarked) else ""),
            links=tuple((label, where(CHANGE, code)) for count, label, code in moved if count),
        )

    @property
    def _detailed(self) -> list[str]:
        return self._ranked if len(self._ranked) <= _MOST_EXPLAINED else [self._ranked[0], self._ranked[-1]]

    def _detail_note(self) -> Text:
        lines = msg("Lines are 95% intervals, not corrected for the number of systems; * and † are.")
        cut = msg(
            "The highest and lowest scoring systems are explained below; compare another alone for its "
            "details."
        )
        return sentences(lines, cut if len(self._detailed) < len(self._ranked) else "")

    def _slices(self, name: str) -> Sequence[Section]:
        contrast = self._contrast
        columns, note = shown_columns(contrast.slicings, self._layout)
        drawn = [tables.slice_changes(contrast, name, slicing, self._layout) for slicing in columns]
        word = contrast.baseline.metric(contrast.headline[0]).word
        return [Section(msg("Change in {metric} by slice", metric=word), (*drawn, *note))] if drawn else []

    def _explained(self, name: str) -> Sequence[Section]:
        composer = self._composers[name]
        gallery = Gallery(composer, self._baseline)
        groups = [
            gallery.group(msg("Got worse"), self._contrast.moved(name, -1), opens=where(CHANGE, BROKEN)),
            gallery.group(msg("Got better"), self._contrast.moved(name, 1), opens=where(CHANGE, FIXED)),
        ]
        return [
            *composer.change_sections(self._baseline),
            *self._slices(name),
            *gallery.section(msg("Examples"), groups),
        ]

    def _method(self) -> Section:
        contrast = self._contrast
        tests = msgn(
            "Intervals come from {resamples} paired bootstrap resamples, and p from {swaps} random swaps of "
            "the systems’ outputs (two-sided, seed {seed}). Verdicts use p < 0.05 after Holm’s correction "
            "for {count} test. They allow for the choice of test items, not for variation between training "
            "runs.",
            "Intervals come from {resamples} paired bootstrap resamples, and p from {swaps} random swaps of "
            "the systems’ outputs (two-sided, seed {seed}). Verdicts use p < 0.05 after Holm’s correction "
            "for {count} tests. They allow for the choice of test items, not for variation between training "
            "runs.",
            contrast.tests,
            resamples=contrast.resamples,
            swaps=contrast.permutations,
            seed=str(contrast.seed),
        )
        section = method_section(self._baseline, contrast.systems, labelled(msg("Tests"), tests))
        keys = {
            key.partition("@")[:2]: key for key in reversed(contrast.keys if self._two else contrast.headline)
        }
        metrics = {key: contrast.baseline.metric(key) for key in reversed(keys.values())}
        rows = tuple(
            (capitalized(metric.family or metric.word), definition(self._baseline, key, worked=False))
            for key, metric in metrics.items()
        )
        meanings = Table(
            (cells.words(msg("Metric")), cells.words(msg("Meaning and formula"))), rows, sortable=False
        )
        return replace(section, blocks=(meanings, *section.blocks))
