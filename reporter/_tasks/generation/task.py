"""Generation, as the engine and the reports use it."""

from collections.abc import Sequence

from reporter._core.findings import Check
from reporter._tasks.generation.checks.selection import checks_for
from reporter._tasks.generation.report.composer import GenerationComposer
from reporter._tasks.generation.score.evaluation import GenerationEvaluation
from reporter._tasks.task import Task


class GenerationTask(Task):
    evaluation = GenerationEvaluation
    composer = GenerationComposer

    def checks(self, evaluation: GenerationEvaluation) -> Sequence[Check[GenerationEvaluation]]:
        return checks_for(evaluation)


GENERATION = GenerationTask()
