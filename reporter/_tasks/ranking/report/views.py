"""The explorer's tabs: from a rank to its queries to one ranking, and the scores at any cut-off."""

from collections.abc import Callable, Sequence

import numpy as np

from reporter._core.arrays import Bools
from reporter._document.blocks import Block, Paragraph
from reporter._document.views import Choice, Drawing, Slider, State, View
from reporter._messages import (
    Text,
    msg,
    shortened,
)
from reporter._tasks.ranking.report import charts, tables
from reporter._tasks.ranking.report.buckets import Buckets
from reporter._tasks.ranking.score.evaluation import RankingEvaluation

_RANK, _QUERY, _CUTOFF = msg("First rank"), msg("Query"), "k"
_ALL = -1
_MOST_QUERIES = 200
_NOTHING = Drawing((Paragraph(msg("No query matches."), muted=True),))


def ranks_view(evaluation: RankingEvaluation, one_query: Callable[[int], tuple[Block, ...]]) -> View:
    buckets = Buckets.of(evaluation)
    codes = buckets.codes(evaluation.hits.first_rank)
    order = np.argsort(evaluation.query_scores["map"], kind="stable")

    def in_bucket(state: State) -> Bools:
        return np.asarray((codes == state[_RANK]) | (state[_RANK] == _ALL))

    def rank_options(state: State) -> Sequence[tuple[Text, int]]:
        counts = buckets.counts(evaluation.hits.first_rank)
        return [
            (msg("Any"), _ALL),
            *((label, code) for code, label in enumerate(buckets.labels) if counts[code]),
        ]

    def query_options(state: State) -> Sequence[tuple[Text, int]]:
        rows = order[in_bucket(state)[order]]
        every = msg("All")
        if len(rows) > _MOST_QUERIES:
            every = msg("All (the worst {shown} are listed)", shown=_MOST_QUERIES)
        return [(every, _ALL), *((_option(evaluation, row), row) for row in rows[:_MOST_QUERIES].tolist())]

    def draw(state: State, mask: Bools) -> Drawing:
        if state[_QUERY] != _ALL:
            return Drawing(one_query(state[_QUERY]))
        if not mask.any():
            return _NOTHING
        return Drawing((charts.rank_histogram(evaluation, mask),), order[(mask & in_bucket(state))[order]])

    return View(msg("Ranks"), (Choice(_RANK, rank_options), Choice(_QUERY, query_options)), draw)


def cutoff_view(evaluation: RankingEvaluation) -> View:
    depth = max(int(evaluation.retrieved.max()), 2)

    def draw(state: State, mask: Bools) -> Drawing:
        if not mask.any():
            return _NOTHING
        k = int(state[_CUTOFF])
        failed = mask & (evaluation.at(f"success@{k}") == 0) & (evaluation.hits.relevant > 0)
        rows = evaluation.worst_first[failed[evaluation.worst_first]]
        note = msg(
            "Nothing relevant in the top {k}: {queries}.", k=k, queries=evaluation.unit.counted(len(rows))
        )
        return Drawing(
            (tables.at_cutoffs(evaluation, [k], mask, note), charts.cutoff_plot(evaluation, mask, k)), rows
        )

    start = evaluation.page_cutoff if evaluation.page_cutoff < depth else 1
    return View(msg("Cut-off"), (Slider(_CUTOFF, 1, depth, 1, start),), draw)


def _option(evaluation: RankingEvaluation, row: int) -> str:
    name, text = shortened(evaluation.item_name(row), 32), tables.query_opening(evaluation, row)
    return f"{name}: {text}" if text else name
