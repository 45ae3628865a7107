"""Which checks apply to a result's data and settings."""

import numpy as np

from reporter._core.findings import Check
from reporter._tasks.classification.checks import classes, gap, model
from reporter._tasks.classification.score.evaluation import ClassificationEvaluation


def applicable_checks(evaluation: ClassificationEvaluation) -> list[Check[ClassificationEvaluation]]:
    checks = [
        *gap.gap_checks(evaluation.breakdown),
        classes.never_predicted,
        classes.label_not_in_truth,
        classes.similar_labels,
        classes.few_examples,
    ]
    if not evaluation.settings.multilabel and np.count_nonzero(evaluation.outcomes.totals[1]) > 1:
        checks.append(model.below_majority)
    if evaluation.settings.probabilities:
        checks.append(model.miscalibrated)
    return checks
