"""Ranking in the explorer: queries by their first relevant rank, and the scores at any cut-off."""

import numpy as np

from reporter._core.arrays import Bools
from reporter._document.blocks import Card, Scorecard
from reporter._document.selection import Selection, subset, where
from reporter._document.views import Control, Facet
from reporter._messages import decimal, msg
from reporter._tasks.ranking.report.buckets import Buckets
from reporter._tasks.ranking.score.evaluation import RankingEvaluation

_RANK = msg("First relevant rank")
_EVERY_CUTOFF = 20
_FURTHER_CUTOFFS = (25, 30, 40, 50, 75, 100, 150, 200, 300, 500, 1000)


def rank_facet(evaluation: RankingEvaluation) -> Facet:
    buckets = Buckets.of(evaluation)
    return Facet("rank", _RANK, buckets.labels, buckets.codes(evaluation.hits.first_rank), ordered=True)


def in_bucket(code: int) -> Selection:
    return where("rank", code)


def in_shared_bucket(evaluation: RankingEvaluation, buckets: Buckets, code: int) -> Selection:
    """A comparison's buckets may be wider than those of a system's own facet."""
    title = msg("{title} ({system})", title=_RANK, system=evaluation.context.name)
    label = msg("{name}: {value}", name=title, value=buckets.labels[code])
    return subset(label, lambda: buckets.codes(evaluation.hits.first_rank) == code)


def cutoff_control(evaluation: RankingEvaluation) -> Control:
    depth, first_rank = max(int(evaluation.retrieved.max()), 2), evaluation.hits.first_rank
    offered = {*range(1, _EVERY_CUTOFF + 1), *_FURTHER_CUTOFFS, *evaluation.settings.k, depth}
    cutoffs = sorted(k for k in offered if k <= depth)

    def failing(step: int) -> Bools:
        return np.asarray(
            ~((first_rank >= 1) & (first_rank <= cutoffs[step])) & (evaluation.hits.relevant > 0)
        )

    def figures(step: int, mask: Bools) -> Scorecard:
        keys = [
            f"{name}@{cutoffs[step]}" for name in ("success", "recall", "precision", "ndcg", "map", "mrr")
        ]
        cards = tuple(
            Card(evaluation.metric(key).label, decimal(evaluation.at(key)[mask].mean())) for key in keys
        )
        return Scorecard(cards, msg("On {items}.", items=evaluation.unit.counted(np.count_nonzero(mask))))

    return Control(
        "cutoff",
        msg("Cut-off k"),
        [f"{k:,}" for k in cutoffs],
        cutoffs.index(evaluation.page_cutoff) if evaluation.page_cutoff < depth else 0,
        lambda label: msg("Nothing relevant in the top {k}", k=label),
        failing,
        figures,
    )
