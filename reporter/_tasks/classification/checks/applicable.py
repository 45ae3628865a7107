"""Which checks apply to a result's data and settings."""

from typing import Any

import numpy as np

from reporter._core.classes.checks import class_checks
from reporter._core.findings import Check
from reporter._core.unparsed import unparsed_answers
from reporter._tasks.classification.checks import mistaken_input, model
from reporter._tasks.classification.checks.free_text import label_or_free_text
from reporter._tasks.classification.score.evaluation import ClassificationEvaluation


def applicable_checks(evaluation: ClassificationEvaluation) -> list[Check[ClassificationEvaluation]]:
    checks: list[Check[Any]] = class_checks(evaluation)
    if evaluation.settings.extract is not None:
        checks.append(unparsed_answers)
    elif not evaluation.settings.multilabel:
        checks = [label_or_free_text if each.code == label_or_free_text.code else each for each in checks]
    if not evaluation.settings.multilabel and np.count_nonzero(evaluation.outcomes.totals[1]) > 1:
        checks.append(model.below_majority)
    if not evaluation.settings.multilabel:
        checks += [mistaken_input.placeholder_label, mistaken_input.labels_are_tags, mistaken_input.one_class]
    if evaluation.confidence:
        checks.append(mistaken_input.reversed_scores)
    if evaluation.settings.probabilities:
        checks.append(model.miscalibrated)
    return checks
