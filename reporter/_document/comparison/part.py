"""The report on a comparison, for any task."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from reporter._core.comparison.contrast import Contrast
from reporter._core.comparison.verdicts import verdicts
from reporter._core.findings import Observation
from reporter._core.wording import agreeing, counted, listed, plural, quoted
from reporter._document import cells
from reporter._document.blocks import (
    Block,
    Callout,
    Card,
    Heading,
    Paragraph,
    Row,
    Scorecard,
    Section,
    Table,
    Text,
    plain,
)
from reporter._document.comparison import tables
from reporter._document.composer import Layout
from reporter._document.composers import composer_for
from reporter._document.examples import Gallery
from reporter._document.explorer import comparison_explorer
from reporter._document.method import definition, labelled, method_section, scale_note
from reporter._document.part import callout
from reporter._document.single import FULL_SCORECARD, LEADING_FINDINGS
from reporter._document.slices import shown_columns
from reporter._document.text import with_names
from reporter._document.views import Explorer

_MOST_EXPLAINED = 2
_MOST_SYSTEM_FINDINGS = 8
_SERIOUS = 0.01  # a system's own finding reaches page one when this much score is at stake
_OUTCOMES = {
    "improvement": ("is better", "are better"),
    "metrics-disagree": ("is better on some scores and worse on others", "are mixed"),
    "regression": ("is worse", "are worse"),
    "no-difference": ("shows no detectable difference", "show no detectable difference"),
}


class ComparisonPart:
    def __init__(self, contrast: Contrast, layout: Layout) -> None:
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
            f"{self._baseline.kicker} comparison",
            f"{who} against {tables.system_name(contrast.baseline_name, 60)}",
            " · ".join(filter(None, [*facts, "paired 95% intervals"])),
        )

    def opening(self) -> Sequence[Block]:
        scores = self._scorecard() if self._two else tables.leaderboard(self._contrast)
        return [self._verdict, scores, *self._warnings[: LEADING_FINDINGS - 1 if self._two else 2]]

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
                verdict = callout(self._main_findings[name])
                headline = tables.changes_table(contrast, name, contrast.headline)
                blocks.append(Section(title, (verdict, headline, *self._explained(name))))
        blocks += self._system_findings()
        if self._two:
            blocks.append(
                Section("All scores", (tables.changes_table(contrast, self._ranked[0], contrast.keys),))
            )
        return [*blocks, self._method()]

    def brief(self) -> Sequence[Block]:
        contrast = self._contrast
        blocks: list[Block] = [self._verdict, tables.leaderboard(contrast, with_record=not self._two)]
        if self._two:
            blocks.append(tables.changes_table(contrast, self._ranked[0], contrast.headline))
            blocks += self._slices(self._ranked[0]) if self._layout.by else ()
        return [*blocks, *self._warnings[:LEADING_FINDINGS]]

    def gist(self) -> tuple[Text, Text]:
        contrast, name = self._contrast, self._ranked[0]
        scores = []
        for key in contrast.headline[:2]:
            metric = contrast.baseline.metric(key)
            before, after = (
                metric.show(system.scores[key]) for system in (contrast.baseline, contrast[name])
            )
            scores.append(f"{metric.label} {before} → {after}")
        best = "" if self._two else f" for {quoted(name)}"
        message = plain(self._verdict.lead)
        if self._two and self._main_findings[name].code == "metrics-disagree":
            better, worse = (
                listed([contrast.baseline.metric(key).label for key in contrast.keys_with(name, way)])
                for way in (1, -1)
            )
            message += f" Better on {better}, worse on {worse}."
        return with_names(" · ".join(scores) + best), with_names(message)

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
            found = self._main_findings[self._ranked[0]]
            return (
                replace(callout(found), tone="neutral") if found.code == "no-difference" else callout(found)
            )
        groups = {
            code: [name for name in self._ranked if self._main_findings[name].code == code]
            for code in _OUTCOMES
        }
        baseline, better = quoted(self._contrast.baseline_name), groups["improvement"]
        if better:
            lead = (
                f"{listed([quoted(name) for name in better], 2)} {agreeing(len(better), 'is', 'are')} "
                f"better than {baseline}."
            )
        else:
            lead = f"No system is clearly better than {baseline}."
        sentences = [
            f"{listed([quoted(name) for name in names], 4)} {agreeing(len(names), *_OUTCOMES[code])}."
            for code, names in groups.items()
            if names and code != "improvement"
        ]
        key = self._contrast.headline[0]
        metric = self._contrast.baseline.metric(key)
        reach = max((self._contrast.detectable(name, key) for name in groups["no-difference"]), default=0)
        if reach > 0:
            sentences.append(
                f"This test set usually shows a change in {metric.label} of {metric.show(reach)} or more."
            )
        sentences.append("Each system is tested against the baseline only.")
        return Callout(
            with_names(lead),
            with_names(" ".join(sentences)),
            "good" if better else "bad" if groups["regression"] else "neutral",
        )

    @cached_property
    def _own_findings(self) -> list[tuple[str, Observation]]:
        """Each system's findings, most at stake first; one that all share is given once."""
        analyses = self._contrast.analyses
        holders: dict[str, list[str]] = {}
        first: dict[str, Observation] = {}
        for name in (*self._ranked, self._contrast.baseline_name):
            for observation in analyses[name].observations:
                holders.setdefault(observation.message, []).append(name)
                first.setdefault(observation.message, observation)
        found = [
            (
                "" if len(names) == len(analyses) else listed([quoted(name) for name in names], 2) + ": ",
                first[message],
            )
            for message, names in holders.items()
        ]
        return sorted(found, key=lambda entry: -entry[1].stake)

    @cached_property
    def _leading_own(self) -> list[tuple[str, Observation]]:
        """For page one: serious warnings, one of each kind, the best challenger's by preference."""
        by_code: dict[str, tuple[str, Observation]] = {}
        best = quoted(self._ranked[0])
        for prefix, observation in sorted(
            self._own_findings, key=lambda entry: not entry[0].startswith(best)
        ):
            if observation.severity == "warning" and observation.stake >= _SERIOUS:
                by_code.setdefault(observation.code, (prefix, observation))
        return sorted(by_code.values(), key=lambda entry: -entry[1].stake)

    @cached_property
    def _warnings(self) -> list[Callout]:
        lagging = [callout(each) for each in self._findings if each.code == "weak-slice"]
        return lagging + [callout(observation, prefix=prefix) for prefix, observation in self._leading_own]

    def _system_findings(self) -> Sequence[Section]:
        on_page_one = self.opening()
        everything = [*self._warnings, *(callout(each, prefix=prefix) for prefix, each in self._own_findings)]
        rest = [each for each in dict.fromkeys(everything) if each not in on_page_one]
        blocks: list[Block] = [*rest[:_MOST_SYSTEM_FINDINGS]]
        if cut := cells.cut(
            len(blocks), len(rest), "finding", "Each system’s own report has all of its findings."
        ):
            blocks.append(Paragraph(cut, muted=True))
        return [Section("Further findings", tuple(blocks))] if blocks else []

    def _scorecard(self) -> Scorecard:
        contrast, name = self._contrast, self._ranked[0]
        cards = []
        for key in contrast.headline:
            metric, change = contrast.baseline.metric(key), contrast.differences[name, key]
            arrow = "▲" if change.delta > 0 else "▼" if change.delta < 0 else ""
            interval = tables.change_interval(contrast, key, change).shown
            cards.append(
                Card(
                    self._composers[name].label(key),
                    metric.show(contrast[name].scores[key]),
                    interval,
                    f"{arrow} {metric.show(abs(change.delta))}" if arrow else "",
                    cells.tone_of(contrast.verdict(name, key)),
                )
            )
        before = {card.label: card.value for card in self._baseline.context_cards()}
        for card in self._composers[name].context_cards()[: max(FULL_SCORECARD - len(cards), 0)]:
            cards.append(replace(card, note=f"baseline {before[card.label]}" if card.label in before else ""))
        caption = (
            f"Scores of {quoted(name)}, each with its change from {quoted(contrast.baseline_name)} and the "
            "change’s interval."
        )
        return Scorecard(tuple(cards), with_names(caption))

    def _record(self) -> Paragraph:
        baseline, name = self._contrast.baseline, self._ranked[0]
        wins, ties, losses = self._contrast.record(name)
        sentence = (
            f"By {baseline.item_quality()[0]}, {quoted(name)} wins on {counted(wins, baseline.unit)}, ties "
            f"on {ties:,} and loses on {losses:,}."
        )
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
        return [Section("Change by slice", (*drawn, *note))] if drawn else []

    def _explained(self, name: str) -> Sequence[Section]:
        composer, units = self._composers[name], plural(self._contrast.baseline.unit).capitalize()
        gallery = Gallery(composer, self._baseline)
        groups = [
            gallery.group(f"{units} that got {word}", self._contrast.moved(name, direction))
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
            (contrast.baseline.metric(key).label, definition(self._baseline, key, worked=False))
            for key in reversed(keys.values())
        )
        meanings = Table((cells.words("Metric"), cells.words("Meaning and formula")), rows, sortable=False)
        return replace(section, blocks=(meanings, *section.blocks))
