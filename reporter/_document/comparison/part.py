"""The report on a comparison, for any task."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from reporter._core.comparison.contrast import Contrast
from reporter._core.stats.run_differences import RunDifference
from reporter._document import cells
from reporter._document.blocks import Block, Heading, Paragraph, Row, Section, Table
from reporter._document.comparison import opening, runs, tables
from reporter._document.comparison.cells import MEAN_AND_SD
from reporter._document.comparison.explaining import Explainer
from reporter._document.comparison.findings import Findings
from reporter._document.comparison.method import method
from reporter._document.composer import ComposerFor, Layout
from reporter._document.diagnosis import suspect_labels
from reporter._document.explorer import Explorer, PairExplorer, bound
from reporter._document.method import scale_note
from reporter._document.one_page import Cuttable, one_page
from reporter._document.selection import Selection
from reporter._messages import Text, dotted, msg, msgn, quoted

_AGAINST = msg("{system} against {baseline}")
_MOST_EXPLAINED = 8
_MOST_BESIDE = 4
_MOST_FURTHER = 3
_ROOMY = 12  # rows, from which one page has room for a whole section of the task's


class ComparisonPart:
    named = True

    def __init__(self, contrast: Contrast, layout: Layout, composer_for: ComposerFor) -> None:
        self._contrast = contrast
        self._layout = layout
        self._explainer = Explainer(contrast, layout, composer_for)
        self._ranked = contrast.ranked
        self._two = len(self._ranked) == 1
        self._full = layout.is_full
        self.task_name = self._explainer.baseline.task_name

    def heading(self) -> Heading:
        contrast, baseline = self._contrast, self._contrast.baseline
        first, *others = (each.facts() for each in self._explainer.composers.values())
        shared = [fact for fact in first if all(fact in each for each in others)]
        several = msgn("{count} system", "{count} systems", len(self._ranked))
        return Heading(
            msg("{task} comparison", task=self.task_name),
            _AGAINST.given(
                system=tables.system_name(self._ranked[0], 60) if self._two else several,
                baseline=tables.system_name(contrast.baseline_name, 60),
            ),
            dotted(
                baseline.unit.counted(len(baseline)),
                *shared,
                runs.counted([len(own) for own in contrast.runs.values()]),
                scale_note(baseline, contrast.headline),
            ),
        )

    def opening(self) -> Sequence[Block]:
        rows, findings = self._layout.max_rows, self._findings
        return [findings.verdict, self._scores(rows), *findings.warnings, *self._runs(rows)]

    def sections(self) -> Sequence[Block]:
        contrast, baseline = self._contrast, self._explainer.baseline
        return [
            *self._differences(self._layout.max_rows),
            *self._explanations(),
            *self._findings.further_section(None if self._full else _MOST_FURTHER),
            *suspect_labels(contrast.suspects if self._full else None, baseline),
            method(contrast, baseline),
        ]

    def one_page(self, room: float) -> Sequence[Block]:
        findings = self._findings

        def scores(rows: int) -> list[Row]:
            return [Row((self._scores(rows, one_line=True),))]

        # With few systems the runs matter more than the last rows of the table, so room is kept for them.
        few = len(self._ranked) <= _MOST_BESIDE
        optional: list[Cuttable] = [
            lambda rows: [] if few else self._runs(rows),
            lambda rows: self._diagnostics[rows < _ROOMY or bool(self._differences(rows))],
            self._differences,
            lambda rows: findings.further_section(rows // 4),
        ]
        kept = self._runs(_MOST_BESIDE) if few else []
        page = one_page(findings.verdict, findings.warnings, scores, kept, optional, room)
        table = next(block for block in page if isinstance(block, Row))
        return [findings.verdict, *table.blocks, *(block for block in page[1:] if block is not table)]

    def score_tables(self) -> Sequence[Table]:
        return [tables.paper_table(self._contrast)]

    def brief(self) -> Sequence[Block]:
        contrast, layout = self._contrast, self._layout
        table = (
            tables.headline_changes(contrast, self._leading, layout.max_rows)
            if self._two
            else tables.leaderboard(contrast, self._ranked)
        )
        slices = self._explainer.slices(self._leading) if layout.by else []
        if not self._two:
            slices = [Section(self._title(self._leading), (each,)) for each in slices]
        return [self._findings.verdict, table, *self._findings.warnings, *self._uncertainty(), *slices]

    def summary(self, rows: int) -> Sequence[Block]:
        table = self._scores(rows, one_line=True)
        if self._two:
            table = replace(table, caption=MEAN_AND_SD if self._contrast.has_runs else "")
        return [self._findings.verdict, table, *self._findings.warnings[: rows // 4]]

    def explorers(self) -> Sequence[Explorer]:
        return [*self._explorers.values()]

    @cached_property
    def _explorers(self) -> dict[str, Explorer]:
        return {name: PairExplorer(self._contrast, name, self._explainer.composers) for name in self._ranked}

    @cached_property
    def _findings(self) -> Findings:
        return Findings(self._contrast, self._explorers)

    # Scores and runs

    def _scores(self, most_rows: int, *, one_line: bool = False) -> Table:
        if self._two:
            return tables.headline_changes(self._contrast, self._leading, most_rows)
        names = _ends(self._ranked, most_rows) if one_line else self._ranked
        table = tables.leaderboard(self._contrast, names, one_line=one_line)
        return replace(table, opens=(None, *(Selection((), self._explorers[name]) for name in names)))

    def _runs(self, most_systems: int) -> Sequence[Section | Row]:
        contrast, key = self._contrast, self._contrast.primary[0]
        if not contrast.has_runs:
            return []
        metric, baseline = contrast.metric(key), contrast.baseline_name
        names = _ends(self._ranked, most_systems)
        scores = {name: [run.scores[key] for run in contrast.runs[name]] for name in (baseline, *names)}
        cut = cells.cut(len(names), msgn("{count} system", "{count} systems", len(self._ranked)))
        chart = runs.every_run([runs.dot_panel(metric.label, metric, scores, baseline)], cut)
        uncertainty = self._uncertainty()
        return [Row((replace(chart, folded=False), *uncertainty))] if uncertainty else [chart]

    def _uncertainty(self) -> list[Section]:
        contrast, name, key = self._contrast, self._leading, self._contrast.primary[0]
        change = contrast.differences[name, key]
        if not isinstance(change, RunDifference):
            return []
        settled, system = bool(contrast.verdict(name, key)), "" if self._two else name
        sections = runs.what_would_settle(contrast.metric(key), change, settled=settled, system=system)
        return [replace(each, folded=False) for each in sections]

    def _differences(self, most_rows: int) -> list[Section]:
        names = (self._contrast.baseline_name, *self._ranked)
        infos = {name: [run.context.info for run in self._contrast.runs[name]] for name in names}
        return runs.what_differs(infos, most_rows)

    # Explanations

    @cached_property
    def _leading(self) -> str:
        """The system to explain: the best or, where the only clear changes are losses, the worst."""
        better, worse = (
            [name for name in self._ranked if self._contrast.keys_with(name, sign)] for sign in (1, -1)
        )
        return (better or worse[::-1] or self._ranked)[0]

    @cached_property
    def _diagnostics(self) -> list[list[Section]]:
        """The main diagnostic for one page: whole, and in short."""
        name, explainer = self._leading, self._explainer
        short = explainer.reason(name)
        whole = list(explainer.composers[name].change_sections(explainer.baseline)[:1])
        title = msg("Where the change of {system} comes from", system=quoted(name))
        named = [
            [each if self._two else replace(each, title=title) for each in form] for form in (whole, short)
        ]
        return bound(named, self._explorers[name])

    def _title(self, name: str) -> Text:
        return _AGAINST.given(system=quoted(name), baseline=quoted(self._contrast.baseline_name))

    def _explanations(self) -> list[Block]:
        if self._two:
            return self._explained(self._leading)
        names = _ends(self._ranked, _MOST_EXPLAINED) if self._full else [self._leading]
        total = msgn("{count} system", "{count} systems", len(self._ranked))
        note = msg(
            "This report explains {shown} of {total}. To see another, compare it with the baseline alone.",
            shown=len(names),
            total=total,
        )
        blocks: list[Block] = [Paragraph(note, muted=True)] if len(names) < total.count else []
        for name in names:
            verdict = [opening.verdict_on_one(self._findings.by_system[name])] if self._full else []
            scores = tables.headline_changes(self._contrast, name, self._layout.max_rows)
            section = Section(self._title(name), (*verdict, scores, *self._explained(name)))
            blocks.append(bound(section, self._explorers[name]))
        return blocks

    def _explained(self, name: str) -> list[Block]:
        scores = (
            [Section(msg("All scores"), (tables.all_changes(self._contrast, name),))] if self._full else []
        )
        return [*self._explainer.sections(name), *scores]


def _ends(names: Sequence[str], room: int) -> list[str]:
    """As many as there is room for, from the top and a few from the bottom."""
    last = room // 3
    return list(names) if len(names) <= room else [*names[: room - last], *names[len(names) - last :]]
