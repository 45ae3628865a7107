"""Findings about what the run and the judgments leave out."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from reporter._core.findings import Observation, Severity
from reporter._core.wording import agreeing, decimal, percent
from reporter._tasks.ranking.checks.phrases import (
    illustrating,
    lacking_relevant,
    largest_first,
    named,
    subject,
)
from reporter._tasks.ranking.score.summary import TOP

if TYPE_CHECKING:
    from reporter._tasks.ranking.score.evaluation import RankingEvaluation

MANY_UNREACHED = 0.2
MANY_UNJUDGED = 0.2
LEAST_DOUBT = 0.05  # the unjudged share of the top, times the nDCG that is lost there
MANY_UNJUDGED_FIRST = 0.5  # where only relevant documents are judged


def missing_queries(evaluation: RankingEvaluation) -> Observation | None:
    missing = evaluation.retrieved == 0
    rows, total = np.flatnonzero(missing), len(evaluation)
    count = len(rows)
    if count == 0:
        return None
    evidence: dict[str, object] = {"count": count, "queries": evaluation.evidence_ids(rows)}
    if count == total:
        lead = "No judged query is in the run, so every score is 0."
        detail = f"The judgments have {named(evaluation, rows)}. Check how the run spells them."
    else:
        evidence["map_without"] = without = float(evaluation.query_scores["map"][~missing].mean())
        lead = f"The run lacks {count:,} of the {total:,} judged queries."
        detail = (
            f"{subject(evaluation, rows)} {agreeing(count, 'scores', 'score')} 0. On the rest, MAP is "
            f"{decimal(without)} instead of {decimal(evaluation.scores['map'])}. Check that the "
            "run is complete."
        )
    return Observation(
        "missing-queries", "warning", lead, detail, evidence, count / total, illustrating(rows)
    )


def no_relevant(evaluation: RankingEvaluation) -> Observation | None:
    empty = evaluation.hits.relevant == 0
    rows, total = np.flatnonzero(empty), len(evaluation)
    count = len(rows)
    if count == 0:
        return None
    evidence: dict[str, object] = {"count": count, "queries": evaluation.evidence_ids(rows), "dropped": False}
    if count == total:
        highest = evaluation.highest_grade
        remedy = "Lower relevance_level (--relevance-level)" if highest else "Check the column of grades"
        lead = f"No query has a {lacking_relevant(evaluation)}."
        detail = f"The highest grade is {highest}, so MAP and MRR are 0 for any order. {remedy}."
        return Observation("no-relevant", "warning", lead, detail, evidence, 1.0, illustrating(rows))
    score = evaluation.scores["map"]
    evidence["map_without"] = without = score * total / (total - count)
    return Observation(
        "no-relevant",
        "warning" if count / total >= 0.1 else "info",
        f"{count:,} of {total:,} queries {agreeing(count, 'has', 'have')} no {lacking_relevant(evaluation)}.",
        f"{subject(evaluation, rows)} {agreeing(count, 'counts', 'count')} as 0 for any system. With "
        f"drop_empty (--drop-empty), MAP is {decimal(without)} instead of {decimal(score)}: check which "
        "rule the figures you compare with follow.",
        evidence,
        without - score,
        illustrating(rows),
    )


def unjudged_documents(evaluation: RankingEvaluation) -> Observation | None:
    shown = np.minimum(evaluation.retrieved, TOP)
    if not shown.any():
        return None
    unjudged = evaluation.unjudged_in_top()
    share = float(unjudged.sum() / shown.sum())
    # Unjudged documents below a flawless top of the list cost nothing.
    doubt = unjudged / np.maximum(shown, 1) * (1 - evaluation.hits.score(f"ndcg@{TOP}"))
    stake = float(doubt.mean()) / 3  # most unjudged documents turn out not to be relevant
    severity: Severity = "info"
    if not evaluation.column("judged_retrieved").any():
        lead, stake, severity = "No retrieved document is judged.", 1.0, "warning"
        detail = (
            "Check that the run and the judgments spell document ids the same way and use one collection."
        )
    elif np.array_equal(evaluation.column("judged"), evaluation.hits.ideal.lengths):
        first = float(evaluation.unjudged_in_top(1).sum() / np.count_nonzero(shown))
        if first < MANY_UNJUDGED_FIRST:
            return None
        lead, stake = f"The first result is unjudged for {percent(first)} of the queries.", stake / 2
        detail = (
            "The judgments list only documents with some relevance, and all others count as wrong. Read the "
            f"first results of {named(evaluation, largest_first(doubt))} to see whether they are."
        )
    else:
        if share < MANY_UNJUDGED or doubt.mean() < LEAST_DOUBT:
            return None
        lead = f"{percent(share)} of the top {int(shown.max())} is unjudged."
        detail = (
            "Unjudged documents count as not relevant, so the scores may understate this system. Judge the "
            f"top results of {named(evaluation, largest_first(doubt))} first."
        )
    rows = largest_first(doubt)
    evidence = {"share": share, "depth": TOP, "queries": evaluation.evidence_ids(rows)}
    return Observation("unjudged-documents", severity, lead, detail, evidence, stake, illustrating(rows))


def nothing_retrieved(evaluation: RankingEvaluation) -> Observation | None:
    hits = evaluation.hits
    rows = np.flatnonzero(
        (hits.relevant > 0) & (evaluation.retrieved > 0) & (hits.relevant_found.lengths == 0)
    )
    share = len(rows) / len(evaluation)
    if share < MANY_UNREACHED:
        return None
    return Observation(
        "nothing-retrieved",
        "warning",
        f"Nothing relevant is retrieved for {percent(share)} of the queries.",
        f"No re-ranking can help {named(evaluation, rows)}. Retrieve deeper, and check that the run and the "
        "judgments spell document ids alike.",
        {"count": len(rows), "queries": evaluation.evidence_ids(rows)},
        share,
        illustrating(rows),
    )
