"""Similarity, as the engine and the reports use it."""

from collections.abc import Sequence

from reporter._core.findings import Check
from reporter._tasks.similarity.checks import checks_for
from reporter._tasks.similarity.report.composer import SimilarityComposer
from reporter._tasks.similarity.score.evaluation import SimilarityEvaluation
from reporter._tasks.task import Task


class SimilarityTask(Task):
    evaluation = SimilarityEvaluation
    composer = SimilarityComposer

    def checks(self, evaluation: SimilarityEvaluation) -> Sequence[Check[SimilarityEvaluation]]:
        return checks_for(evaluation)


SIMILARITY = SimilarityTask()
