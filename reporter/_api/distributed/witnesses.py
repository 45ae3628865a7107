"""The few rows that decide how a classifier's output is read.

Which classes there are and how they are spelled, whether lists are sets or indicators, whether predictions
are scores and whether scores are probabilities: each is settled by a first or an extreme row. With those rows
of the whole set put before it, every piece leads the readers and the core to the same settings.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from reporter._core.arrays import Bools, Floats, Ints, owners, to_numpy, unnested
from reporter._readers.cells.matrices import holds_fractions, matrix_of
from reporter._readers.cells.numbers import looks_numeric
from reporter._readers.cells.values import is_number
from reporter._readers.column import Column
from reporter._tasks.classification.read.labels import holds_lists, label_column
from reporter._tasks.classification.score.inputs import Label, LabelColumn
from reporter._tasks.classification.score.labels import Vocabulary

_FEW_CLASSES = 3


def telling_rows(
    truth: Sequence[Column],
    prediction: Sequence[Column],
    scores: Sequence[Column],
    spare: Sequence[Column],
    ignore: Sequence[Label],
) -> Ints:
    """`spare` are a file's other columns, which may turn out to be scores."""
    true_labels = label_column(truth, is_truth=True)
    kept = kept_rows(true_labels, ignore)
    found = [_label_rows(true_labels, truth[0], kept)]
    predicted = None
    if len(prediction) and any(map(holds_fractions, prediction)) and not holds_fractions(truth[0]):
        found.append(score_rows(matrix_of(prediction)[0], kept))
    elif len(prediction):
        predicted = label_column(prediction)
        found.append(_label_rows(predicted, prediction[0], kept))
    if len(scores):
        found.append(score_rows(matrix_of(scores)[0], kept))
    found += [_spare_rows(column, predicted) for column in spare]
    return np.unique(np.concatenate(found))


def kept_rows(truth: LabelColumn, ignore: Sequence[Label]) -> Bools:
    if not ignore or truth.lengths is not None:
        return np.ones(len(truth), dtype=bool)
    unwanted = Vocabulary(ignore)
    return np.asarray(~np.array([value in unwanted for value in truth.values])[truth.codes])


def score_rows(scores: Floats, kept: Bools) -> Ints:
    """The first with a fraction, and those with the lowest and highest score and sum."""
    matrix = scores.reshape(len(scores), -1)
    measures = matrix.min(axis=1), matrix.max(axis=1), matrix.sum(axis=1)
    fractional = np.flatnonzero((matrix != np.rint(matrix)).any(axis=1))[:1]
    return np.concatenate([fractional, *(_extremes(each, np.flatnonzero(kept)) for each in measures)])


def _label_rows(labels: LabelColumn, column: Column, kept: Bools) -> Ints:
    """The first with each label, among the kept rows and among the others; the shortest and longest list."""
    if labels.lengths is None:
        return _firsts(2 * labels.codes.astype(np.int64) + kept)
    everything = np.arange(len(labels))
    found = [
        owners(labels.lengths)[_firsts(labels.codes)],
        _extremes(labels.lengths, everything),
        everything[:1],
    ]
    if holds_lists(column):
        found.append(_extremes(unnested(column.array)[1], everything))
    return np.concatenate(found)


def _spare_rows(column: Column, predicted: LabelColumn | None) -> Ints:
    """The first value and fraction; for two classes also the ends of each one's range."""
    first = np.flatnonzero(to_numpy(column.array.is_valid()))[:1]
    if not (is_number(column.array.type) and looks_numeric(column)):
        return first
    values = to_numpy(column.array.cast(pa.float64(), safe=False).fill_null(0))
    found: list[Ints] = [first, np.flatnonzero(values != np.rint(values))[:1]]
    if predicted is not None and predicted.lengths is None and len(predicted.values) <= _FEW_CLASSES:
        found += [_extremes(values, np.flatnonzero(predicted.codes == code)) for code in range(_FEW_CLASSES)]
    return np.concatenate(found)


def _firsts(codes: Ints) -> Ints:
    firsts = np.full(int(codes.max(initial=-1)) + 1, len(codes))
    np.minimum.at(firsts, codes, np.arange(len(codes)))
    return firsts[firsts < len(codes)]


def _extremes(values: Floats | Ints, rows: Ints) -> Ints:
    return rows[[values[rows].argmin(), values[rows].argmax()]] if len(rows) else rows
