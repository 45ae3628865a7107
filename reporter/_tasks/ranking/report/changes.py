"""Why one system ranks differently from another."""

import numpy as np

from reporter._core.arrays import Floats
from reporter._document import cells
from reporter._document.blocks import Cell, Column, Paragraph, Row, Section, Table
from reporter._document.selection import item
from reporter._document.sides import Sides
from reporter._messages import (
    msg,
    sentences,
)
from reporter._tasks.ranking.report.charts import change_plot, paired_histogram
from reporter._tasks.ranking.report.tables import FEW_QUERIES, loss_keys, query_cell, rank_move
from reporter._tasks.ranking.score.evaluation import CandidatesEvaluation, RankingEvaluation


def change_sections(sides: Sides[RankingEvaluation], max_rows: int) -> list[Section]:
    evaluation = sides.first
    measure = evaluation.item_quality()[0]
    before, after = sides.means(lambda run: run.item_quality()[1])
    changes = np.round(after - before, 12)
    if not changes.any():
        same = msg("Every query has the same {measure} in both systems.", measure=measure)
        return [Section(msg("What changed"), (Paragraph(same),))]
    charts = Row((paired_histogram(sides), change_plot(changes, measure)))
    sections = [Section(msg("What changed"), (charts,))]
    if not isinstance(evaluation, CandidatesEvaluation):
        sections.append(Section(msg("Ordering or retrieval?"), (_sources_of_change(sides),)))
    return [
        *sections,
        Section(msg("Queries that moved most"), (_largest_moves(sides, before, after, max_rows),)),
    ]


def _sources_of_change(sides: Sides[RankingEvaluation]) -> Table:
    keys = loss_keys(sides.first)
    before, after = sides.means(
        lambda run: [[run.scores[key] for key in keys], [*map(run.hits.reranked().mean, keys)]]
    )
    rows: list[tuple[Cell, ...]] = []
    for key, change, retrieval in zip(keys, *(after - before), strict=True):
        metric = sides.first.metric(key)
        parts = (round(part, 12) for part in (change, change - retrieval, retrieval))
        rows.append((metric.label, *(cells.change(metric, part) for part in parts)))
    return Table(
        (
            cells.words(msg("Metric")),
            Column(msg("Change")),
            Column(msg("From ordering")),
            Column(msg("From retrieval")),
        ),
        tuple(rows),
        msg("Retrieval is the change that would remain if both systems’ results were re-ranked perfectly."),
        sortable=False,
    )


def _largest_moves(sides: Sides[RankingEvaluation], before: Floats, after: Floats, max_rows: int) -> Table:
    evaluation, changes = sides.first, np.round(after - before, 12)
    order, each = np.argsort(changes, kind="stable"), max(min(max_rows, FEW_QUERIES) // 2, 1)
    losses, gains = order[changes[order] < 0][:each], order[changes[order] > 0][-each:]
    rows = tuple(
        (
            query_cell(evaluation, row),
            *([] if sides.has_runs else [rank_move(sides.before[0], evaluation, row)]),
            cells.number(before[row]),
            cells.number(after[row]),
            cells.change(evaluation.metric("map"), changes[row]),
        )
        for row in [*losses, *gains]
    )
    short = "AP" if evaluation.led_by_map else "RR"
    titles = (
        *([] if sides.has_runs else [msg("First rank")]),
        # Translators: column titles for the baseline's score and this system's.
        msg("{measure} before", measure=short),
        msg("{measure} now", measure=short),
        msg("Change"),
    )
    caption = msg(
        "The largest losses and gains in {measure}: {shown} of the {queries} that changed.",
        measure=evaluation.item_quality()[0],
        shown=len(rows),
        queries=evaluation.unit.counted(np.count_nonzero(changes)),
    )
    return Table(
        (cells.words(msg("Query")), *map(Column, titles)),
        rows,
        sentences(caption, sides.note),
        opens=tuple(map(item, [*losses, *gains])),
    )
