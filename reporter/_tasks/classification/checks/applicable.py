"""Which checks apply to a result's data and settings."""

import numpy as np

from reporter._core.classes.checks import class_checks
from reporter._core.findings import Check
from reporter._tasks.classification.checks import model
from reporter._tasks.classification.score.evaluation import ClassificationEvaluation


def applicable_checks(evaluation: ClassificationEvaluation) -> list[Check[ClassificationEvaluation]]:
    checks: list[Check[ClassificationEvaluation]] = class_checks(evaluation)
    if not evaluation.settings.multilabel and np.count_nonzero(evaluation.outcomes.totals[1]) > 1:
        checks.append(model.below_majority)
    if evaluation.settings.probabilities:
        checks.append(model.miscalibrated)
    return checks
