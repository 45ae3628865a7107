"""Which class each column of `y_score` belongs to, and what the scores predict."""

import re
from collections.abc import Sequence

import numpy as np

from reporter._core.arrays import Floats
from reporter._core.errors import InputError
from reporter._core.findings import Observation
from reporter._core.wording import listed, quoted
from reporter._tasks.classification.score.inputs import Label
from reporter._tasks.classification.score.labels import Vocabulary, identity

_SCORE_PREFIX = re.compile(r"(?i)^(?:p|probs?|proba|probability|scores?|logits?|class|label)[ _:.-]")
_ROUNDING = 0.02  # rows of probabilities saved with two decimals do not add up to exactly 1


def by_headers(
    headers: Sequence[Label], true_classes: Sequence[Label], vocabulary: Vocabulary, names: dict[Label, str]
) -> list[Label] | None:
    """None when the headers only number the columns, as a DataFrame does by default."""
    named = {name: label for label, name in names.items()}
    bare = [_SCORE_PREFIX.sub("", header) if isinstance(header, str) else header for header in headers]
    for spelled in (headers, [named.get(str(header), header) for header in headers], bare):
        covered = {vocabulary[header] for header in spelled if header in vocabulary}
        if covered >= set(true_classes):
            columns = [vocabulary.add(header) for header in spelled]
            if len(set(columns)) < len(columns):
                raise InputError("Two columns of y_score name the same class. Keep one column per class.")
            return columns
    if [identity(header) for header in headers] == list(range(len(headers))):
        return None
    lacking = [quoted(label) for label in true_classes if label not in Vocabulary(headers)]
    raise InputError(
        f"y_score has no column for {listed(lacking)}; its columns are "
        f"{listed([quoted(header) for header in headers], 6)}. Head each column with its class."
    )


def are_probabilities(scores: Floats, multilabel: bool) -> bool:
    if scores.min() < 0 or scores.max() > 1:
        return False
    return multilabel or scores.shape[1] == 1 or bool(np.abs(scores.sum(axis=1) - 1).max() <= _ROUNDING)


def not_probabilities(scores: Floats, threshold: float | None) -> Observation:
    low, high = float(scores.min()), float(scores.max())
    cause = (
        f"They run from {low:.3g} to {high:.3g}" if low < 0 or high > 1 else "Their rows do not add up to 1"
    )
    detail = (
        f"{cause}, so log loss and calibration are left out; ROC AUC and average precision use their order."
    )
    risky = threshold == 0.5
    if risky:
        detail += (
            " Predictions use the threshold 0.5: for logits or margins set threshold (--threshold) to 0."
        )
    return Observation(
        "input-assumption",
        "warning" if risky else "info",
        "The scores are not probabilities.",
        detail,
        {"lowest": low, "highest": high, "threshold": threshold},
        stake=0.5 if risky else 0.0,
    )
