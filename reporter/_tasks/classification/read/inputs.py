"""Columns of labels and scores as the checked input of classification."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from reporter._core.arrays import Floats
from reporter._core.context import Annotations
from reporter._core.errors import InputError
from reporter._core.wording import quoted
from reporter._readers.cells.matrices import holds_fractions, matrix_of
from reporter._readers.column import Column, check_same_length
from reporter._readers.objects import plain
from reporter._readers.table import holds_records
from reporter._tasks.classification.options import ClassificationOptions
from reporter._tasks.classification.read.labels import holds_lists, label_column
from reporter._tasks.classification.score.inputs import ClassificationInput, Label, LabelColumn
from reporter._tasks.classification.score.labels import identity


def classification_input(
    truth: Sequence[Column], prediction: Sequence[Column], scores: Sequence[Column], annotations: Annotations
) -> ClassificationInput:
    """Each part is one column, or the columns of a matrix; `prediction` or `scores` may have none."""
    check_same_length(*truth, *prediction, *scores)
    if are_scores(prediction, truth):
        raise InputError(
            f"{prediction[0].name} holds fractions, like probabilities, but the truth holds labels. "
            "Pass scores as y_score= (--score-col), not as y_pred."
        )
    if len(truth) == 1 and holds_fractions(truth[0]) and not _are_fractional_classes(truth[0], prediction):
        raise InputError(
            f"{truth[0].name} holds continuous values, not labels. The true labels come first; "
            "for graded scores use evaluate_similarity (reporter similarity)."
        )
    true_labels = label_column(truth, is_truth=True, beside=prediction)
    predicted = label_column(prediction, beside=truth) if prediction else None
    matrix, headers = matrix_of(scores) if scores else (None, None)
    true_labels, predicted = _without_single_lists(true_labels, predicted)
    _note_mixed_forms(true_labels, predicted, matrix, truth[0])
    return ClassificationInput(true_labels, predicted, matrix, headers, annotations)


def are_scores(prediction: Sequence[Column], truth: Sequence[Column]) -> bool:
    return any(map(holds_fractions, prediction)) and not (len(truth) == 1 and holds_fractions(truth[0]))


def classification_options(
    labels: Any, label_names: Any, pos_label: Any, threshold: Any, ignore: Any
) -> ClassificationOptions:
    """Plain Python values, whatever containers and scalars they came in."""
    if hasattr(label_names, "items"):
        names: Mapping[Label, str] | list[str] | None = {
            _label(key, "label_names"): str(name) for key, name in label_names.items()
        }
    else:
        names = None if label_names is None else [str(name) for name in _listed(label_names, "label_names")]
    ignored = () if ignore is None else [ignore] if isinstance(plain(ignore), str | int | float) else ignore
    return ClassificationOptions(
        labels=None if labels is None else _listed(labels, "labels"),
        label_names=names,
        pos_label=None if pos_label is None else _label(pos_label, "pos_label"),
        threshold=plain(threshold),
        ignore=_listed(ignored, "ignore"),
    )


def _listed(values: Any, name: str) -> list[Label]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise InputError(f"{name} is {quoted(values)}. Pass a list, with one entry per class.")
    if name != "ignore" and isinstance(values, set | frozenset):
        raise InputError(f"{name} is a set, which has no order. Pass a list, such as sorted({name}).")
    return [_label(value, name) for value in values]


def _label(value: Any, name: str) -> Label:
    label = plain(value.as_py() if hasattr(value, "as_py") else value)
    if not isinstance(label, str | int | float):
        raise InputError(
            f"{name} holds {quoted(value)}, which is not a label. Use strings, numbers or booleans."
        )
    return label


def _are_fractional_classes(truth: Column, prediction: Sequence[Column]) -> bool:
    """Codes such as 1.5 are classes if the predictions mostly use the same ones."""
    if holds_lists(truth) or holds_records(truth):
        return False
    if len(prediction) != 1:
        return len(label_column([truth]).values) <= max(2, len(truth) // 2)
    classes = {identity(value) for value in label_column([truth]).values}
    predicted = label_column(prediction)
    known = np.array([identity(value) in classes for value in predicted.values], dtype=bool)
    return bool(2 * known[predicted.codes].sum() >= len(predicted.codes))


def _without_single_lists(
    truth: LabelColumn, prediction: LabelColumn | None
) -> tuple[LabelColumn, LabelColumn | None]:
    """[[0], [1]] is a column vector, as in scikit-learn, not sets of one label."""
    sides = [side for side in (truth, prediction) if side is not None and side.lengths is not None]
    if any(
        side.from_matrix or np.any(side.lengths != 1) or isinstance(side.values[0], str) for side in sides
    ):
        return truth, prediction
    return replace(truth, lengths=None), None if prediction is None else replace(prediction, lengths=None)


def _note_mixed_forms(
    truth: LabelColumn, prediction: LabelColumn | None, scores: Floats | None, column: Column
) -> None:
    one_hot = truth.from_matrix and bool(np.all(truth.lengths == 1))
    if (
        one_hot
        and prediction is None
        and scores is not None
        and scores.ndim == 2
        and np.allclose(scores.sum(axis=1), 1, atol=0.01)
    ):
        column.log.assume(
            "The one-hot truth was read as multi-label.",
            "Each class is predicted where its score reaches the threshold. If an item has exactly one "
            "class, pass the truth as one column of labels, such as y_true.argmax(axis=1).",
            "warning",
        )
    if prediction is not None and (truth.lengths is None) != (prediction.lengths is None):
        single = "truth" if truth.lengths is None else "prediction"
        column.log.assume(
            "The data was read as multi-label.",
            f"The {single} is one label per item, and was taken as a set of one.",
        )
