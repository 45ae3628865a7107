"""From labels as the user spelled them to a classification result."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real

import numpy as np
import pyarrow as pa

from reporter._core.arrays import Floats, Ints, matrix_column, owners
from reporter._core.context import Context
from reporter._core.errors import InputError
from reporter._core.evaluation import POSITION
from reporter._core.wording import counted, listed, quoted
from reporter._tasks.classification.options import ClassificationOptions
from reporter._tasks.classification.score.evaluation import ClassificationEvaluation
from reporter._tasks.classification.score.inputs import ClassificationInput, Label, LabelColumn
from reporter._tasks.classification.score.labels import Vocabulary, identity
from reporter._tasks.classification.score.outcomes import label_sets
from reporter._tasks.classification.score.resolve import resolve
from reporter._tasks.classification.score.settings import PREDICTION, SCORES, TRUTH, ClassificationSettings


def evaluate(data: ClassificationInput, options: ClassificationOptions) -> ClassificationEvaluation:
    if data.prediction is None and data.scores is None:
        raise InputError("There are no predictions. Pass y_pred, y_score or both.")
    if not isinstance(options.threshold, Real) or not math.isfinite(options.threshold):
        raise InputError(f"threshold (--threshold) is {options.threshold!r}. Give a finite number.")
    data = _with_shared_columns(data, options)
    before_ignoring = data.truth.values
    data, kept = _without_ignored(data, options.ignore)
    # A copy, since Arrow would otherwise share the caller's memory.
    scores = (
        None
        if data.scores is None
        else np.array(data.scores, np.float64, order="C").reshape(len(data.truth), -1)
    )
    settings, vocabulary, notes = resolve(replace(data, scores=scores), options, before_ignoring)
    code = {label: number for number, label in enumerate(settings.classes)}

    def coded(column: LabelColumn) -> pa.Array:
        codes = np.array([code[vocabulary[value]] for value in column.values], dtype=np.int32)[column.codes]
        if not settings.multilabel:
            return pa.array(codes)
        rows = np.arange(len(column)) if column.lengths is None else owners(column.lengths)
        return label_sets(rows, codes, len(column))

    columns = {TRUTH: coded(data.truth)}
    if data.prediction is not None:
        columns[PREDICTION] = coded(data.prediction)
    if scores is not None:
        if data.prediction is None:
            columns[PREDICTION] = _predicted(scores, settings, code)
        columns[SCORES] = matrix_column(scores)
    if kept is not None and data.annotations.ids is None:
        columns[POSITION] = pa.array(kept)
    evaluation = ClassificationEvaluation(settings, pa.table(columns), Context(notes=tuple(notes)))
    return evaluation.annotated(data.annotations)


def _is_numbered(column: LabelColumn) -> bool:
    return column.from_matrix and column.values == tuple(range(len(column.values)))


def _with_shared_columns(data: ClassificationInput, options: ClassificationOptions) -> ClassificationInput:
    """Give an indicator matrix without headers the names that the other inputs have."""
    truth, prediction = data.truth, data.prediction
    labels = tuple(options.labels or ())
    offers = [column.values for column in (truth, prediction) if column and column.from_matrix]
    offers.append(data.score_headers or ())
    if any(isinstance(identity(label), str) for label in labels):
        offers.append(labels)

    def named(column: LabelColumn) -> LabelColumn:
        for names in offers if _is_numbered(column) else ():
            if len(names) == len(column.values) and names != column.values:
                return replace(column, values=names)
        return column

    truth, prediction = named(truth), prediction and named(prediction)
    if prediction and truth.from_matrix and prediction.from_matrix:
        true_columns, predicted_columns = ({identity(v) for v in side.values} for side in (truth, prediction))
        if odd := sorted(map(quoted, true_columns ^ predicted_columns)):
            raise InputError(
                f"The truth has {counted(len(true_columns), 'label column')} and the predictions have "
                f"{len(predicted_columns):,}; only one side has {listed(odd)}. Give both the same columns."
            )
    return replace(data, truth=truth, prediction=prediction)


def _without_ignored(
    data: ClassificationInput, ignore: Sequence[Label]
) -> tuple[ClassificationInput, Ints | None]:
    if not ignore:
        return data, None
    if data.truth.lengths is not None or (data.prediction and data.prediction.lengths is not None):
        raise InputError(
            "ignore (--ignore) drops rows by their one true label, and this data is multi-label. "
            "Use labels (--labels) to choose the classes to average."
        )
    unwanted = Vocabulary(ignore)
    kept = np.flatnonzero(~np.array([value in unwanted for value in data.truth.values])[data.truth.codes])
    if len(kept) == len(data.truth):
        return data, None
    if not len(kept):
        raise InputError("Every true label is in ignore (--ignore), so nothing is left. Ignore fewer labels.")

    def subset(column: LabelColumn) -> LabelColumn:
        codes = column.codes[kept]
        used = np.bincount(codes, minlength=len(column.values)) > 0
        values = tuple(value for value, occurs in zip(column.values, used, strict=True) if occurs)
        return replace(column, values=values, codes=(np.cumsum(used) - 1)[codes])

    annotations = data.annotations.take(kept)
    scores = None if data.scores is None else data.scores[kept]
    prediction = data.prediction and subset(data.prediction)
    return ClassificationInput(subset(data.truth), prediction, scores, data.score_headers, annotations), kept


def _predicted(scores: Floats, settings: ClassificationSettings, code: Mapping[Label, int]) -> pa.Array:
    column_codes = np.array([code[label] for label in settings.scored], dtype=np.int32)
    if settings.threshold is None:
        return pa.array(column_codes[scores.argmax(axis=1)])
    above = scores >= settings.threshold
    if settings.multilabel:
        rows, columns = np.nonzero(above)
        return label_sets(rows, column_codes[columns], len(scores))
    assert settings.positive is not None
    pair = settings.scored if len(settings.scored) == 2 else settings.classes
    negative = next(label for label in pair if label != settings.positive)
    positive = above[:, settings.scored.index(settings.positive)]
    return pa.array(np.where(positive, code[settings.positive], code[negative]).astype(np.int32))
