"""QA, as the engine and the reports use it."""

from collections.abc import Sequence

from reporter._core.findings import Check
from reporter._tasks.qa.checks import CHECKS
from reporter._tasks.qa.report.composer import QAComposer
from reporter._tasks.qa.score.evaluation import QAEvaluation
from reporter._tasks.task import Task


class QATask(Task):
    evaluation = QAEvaluation
    composer = QAComposer

    def checks(self, evaluation: QAEvaluation) -> Sequence[Check[QAEvaluation]]:
        return CHECKS


QA = QATask()
