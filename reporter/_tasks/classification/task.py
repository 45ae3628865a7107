"""Classification, as the engine and the reports use it."""

from collections.abc import Sequence

from reporter._core.findings import Check
from reporter._tasks.classification.checks.applicable import applicable_checks
from reporter._tasks.classification.report.composer import ClassificationComposer
from reporter._tasks.classification.score.evaluation import ClassificationEvaluation
from reporter._tasks.task import Task


class ClassificationTask(Task):
    evaluation = ClassificationEvaluation
    composer = ClassificationComposer

    def checks(self, evaluation: ClassificationEvaluation) -> Sequence[Check[ClassificationEvaluation]]:
        return applicable_checks(evaluation)


CLASSIFICATION = ClassificationTask()
