"""Which findings apply to a run, and which to candidate lists."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar

from reporter._core.findings import Check, OldCheck
from reporter._tasks.ranking.checks.coverage_findings import (
    MANY_UNREACHED,
    missing_queries,
    no_relevant,
    nothing_retrieved,
    unjudged_documents,
)
from reporter._tasks.ranking.checks.order_findings import (
    LARGE_HEADROOM,
    VISIBLE_TIE_EFFECT,
    no_better_than_chance,
    rerank_headroom,
    score_ties,
)

if TYPE_CHECKING:
    from reporter._tasks.ranking.score.evaluation import RankingEvaluation

E = TypeVar("E", bound="RankingEvaluation")


def ranking_checks(evaluation: E) -> list[Check[E]]:
    return [
        OldCheck("every judged query is in the run", missing_queries),
        *_shared_checks(evaluation),
        OldCheck(f"under {MANY_UNREACHED:.0%} of the queries retrieve nothing relevant", nothing_retrieved),
        OldCheck("unjudged documents do not crowd out the judged ones", unjudged_documents),
        OldCheck(f"a perfect re-ranking would add under {LARGE_HEADROOM} to MRR", rerank_headroom),
    ]


def candidates_checks(evaluation: E) -> list[Check[E]]:
    checks = _shared_checks(evaluation)
    # Where ties decide the score, or no order is better than another, chance is no yardstick.
    worst, best = (case.mean("mrr") for case in evaluation.tie_cases)
    chance = evaluation.chance.mean("mrr")
    if not worst - 1e-12 <= chance <= best + 1e-12:
        checks.append(OldCheck("the order scores above a random one", no_better_than_chance))
    return checks


def _shared_checks(evaluation: E) -> list[Check[E]]:
    checks: list[Check[E]] = [
        OldCheck(f"tied scores move no headline score by {VISIBLE_TIE_EFFECT}", score_ties)
    ]
    if not evaluation.settings.drop_empty:
        checks.append(OldCheck(f"every query has a relevant {evaluation.document}", no_relevant))
    return checks
