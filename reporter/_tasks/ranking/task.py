"""Ranking, as the engine and the reports use it."""

from collections.abc import Sequence

from reporter._core.findings import Check
from reporter._tasks.ranking.checks import candidates_checks, ranking_checks
from reporter._tasks.ranking.report.composer import CandidatesComposer, RankingComposer
from reporter._tasks.ranking.score.evaluation import CandidatesEvaluation, RankingEvaluation
from reporter._tasks.task import Task


class RankingTask(Task):
    evaluation = RankingEvaluation
    composer = RankingComposer

    def checks(self, evaluation: RankingEvaluation) -> Sequence[Check[RankingEvaluation]]:
        return ranking_checks(evaluation)


class CandidatesTask(Task):
    evaluation = CandidatesEvaluation
    composer = CandidatesComposer

    def checks(self, evaluation: CandidatesEvaluation) -> Sequence[Check[CandidatesEvaluation]]:
        return candidates_checks(evaluation)


RANKING = RankingTask()
CANDIDATES = CandidatesTask()
