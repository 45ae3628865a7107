"""Which checks apply to a run, and which to candidate lists."""

from dataclasses import replace

from reporter._core.findings import Check
from reporter._messages import msg
from reporter._tasks.ranking.checks import coverage, mistaken_input, order
from reporter._tasks.ranking.score.evaluation import RankingEvaluation
from reporter._tasks.ranking.score.summary import OWN_RANK


def ranking_checks(evaluation: RankingEvaluation) -> list[Check[RankingEvaluation]]:
    return [
        coverage.missing_queries,
        order.score_ties,
        *([] if evaluation.settings.drop_empty else [coverage.no_relevant]),
        coverage.nothing_retrieved,
        coverage.unjudged_documents,
        order.rerank_headroom,
        *(
            [mistaken_input.self_retrieval] if OWN_RANK in evaluation.items.column_names else []
        ),  # not in format 1
    ]


def candidates_checks(evaluation: RankingEvaluation) -> list[Check[RankingEvaluation]]:
    checks = [order.score_ties, mistaken_input.one_candidate]
    if not evaluation.settings.drop_empty:
        checks.append(replace(coverage.no_relevant, passed=msg("every query has a relevant candidate")))
    # Where ties decide the score, or no order is better than another, chance is no yardstick.
    worst, best = (case.mean("mrr") for case in evaluation.tie_cases)
    if not worst - 1e-12 <= evaluation.chance.mean("mrr") <= best + 1e-12:
        checks += [order.no_better_than_chance, mistaken_input.reversed_scores]
    return checks
