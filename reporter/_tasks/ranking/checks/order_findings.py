"""Findings about the order of what was retrieved."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from reporter._core.findings import Observation
from reporter._core.wording import counted, decimal
from reporter._tasks.ranking.checks.phrases import illustrating, largest_first, named
from reporter._tasks.ranking.score.settings import TIE_RULES

if TYPE_CHECKING:
    from reporter._tasks.ranking.score.evaluation import RankingEvaluation

VISIBLE_TIE_EFFECT = 0.001  # the last digit that reports show
SERIOUS_TIE_EFFECT = 0.01
LARGE_HEADROOM = 0.15
NEAR_CHANCE = 0.1  # of the way from a random order to a perfect one


def score_ties(evaluation: RankingEvaluation) -> Observation | None:
    worst, best = evaluation.tie_cases
    keys = list(dict.fromkeys([*evaluation.headline, "map", "mrr"]))
    low, high = ({key: case.mean(key) for key in keys} for case in (worst, best))
    key = max(keys, key=lambda key: high[key] - low[key])
    spread = high[key] - low[key]
    if spread < VISIBLE_TIE_EFFECT:
        return None
    rows = largest_first(best.score(key) - worst.score(key))
    label = evaluation.metric(key).label
    rule = TIE_RULES[evaluation.settings.ties].replace("document", str(evaluation.document))
    return Observation(
        "score-ties",
        "warning" if spread >= SERIOUS_TIE_EFFECT else "info",
        f"Tied scores put {label} anywhere from {decimal(low[key])} to {decimal(high[key])}.",
        f"That is the worst and the best order of equal scores in "
        f"{named(evaluation, rows)}. Here {rule}, which gives {decimal(evaluation.scores[key])}. Check "
        "whether the scores were rounded or saturate.",
        {"count": len(rows), "queries": evaluation.evidence_ids(rows), "worst": low, "best": high},
        spread,
        illustrating(rows),
    )


def rerank_headroom(evaluation: RankingEvaluation) -> Observation | None:
    hits, reranked = evaluation.hits, evaluation.hits.reranked()
    score, ceiling = evaluation.scores["mrr"], reranked.mean("mrr")
    if ceiling - score < LARGE_HEADROOM:
        return None
    rows = largest_first(reranked.score("mrr") - hits.score("mrr"))
    lost = (hits.relevant > 0) & (hits.relevant_found.lengths == 0)
    retrieval_loss, unreached = float(lost.mean()), int(np.sum(lost & (evaluation.retrieved > 0)))
    if ceiling - score > retrieval_loss:
        lead = f"{'Most' if retrieval_loss else 'All'} of the MRR loss is ordering, not retrieval."
    else:
        lead = "Re-ranking would help, but retrieval loses as much or more."
    detail = (
        f"A perfect re-ranker of these results would lift MRR from {decimal(score)} to {decimal(ceiling)}. "
        + (f"For {counted(unreached, 'query')} nothing relevant was retrieved. " if unreached else "")
        + f"See what ranks higher in {named(evaluation, rows)}."
    )
    evidence = {
        "mrr": score,
        "reranked_mrr": ceiling,
        "reranked_map": reranked.mean("map"),
        "nothing_retrieved": unreached,
        "count": len(rows),
        "queries": evaluation.evidence_ids(rows),
    }
    return Observation(
        "rerank-headroom", "warning", lead, detail, evidence, ceiling - score, illustrating(rows)
    )


def no_better_than_chance(evaluation: RankingEvaluation) -> Observation | None:
    """All that candidate lists lose is ordering, so it is news only when the order is close to random."""
    score, chance = evaluation.scores["mrr"], evaluation.chance.mean("mrr")
    ceiling = evaluation.hits.perfect().mean("mrr")
    if score - chance >= NEAR_CHANCE * (ceiling - chance):
        return None
    ranks = np.arange(1, len(evaluation.chance.first_rank_shares) + 1)
    # The spread of a random order's reciprocal rank; mixing lists of several sizes only widens it.
    variance = float(evaluation.chance.first_rank_shares @ (1.0 / ranks**2)) - chance**2
    margin = 2 * math.sqrt(max(variance, 0) / len(evaluation))
    if evaluation.tie_cases[1].mean("mrr") < chance - margin:
        lead, step = (
            "The order is worse than a random one.",
            "Check that a higher score means a better candidate",
        )
    else:
        lead = f"The order is {'little' if score > chance + margin else 'no'} better than a random one."
        step = "Check that the scores line up with the labels, row for row"
    rows = evaluation.worst_first
    detail = (
        f"MRR is {decimal(score)}, where shuffling gives {decimal(chance)} and a perfect order "
        f"{decimal(ceiling)}. {step}, starting with {named(evaluation, rows)}."
    )
    evidence = {
        "mrr": score,
        "random_mrr": chance,
        "reranked_mrr": ceiling,
        "queries": evaluation.evidence_ids(rows),
    }
    return Observation(
        "rerank-headroom", "warning", lead, detail, evidence, ceiling - score, illustrating(rows)
    )
