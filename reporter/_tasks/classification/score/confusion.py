"""The confusion matrix over some classes; rows are truth."""

import numpy as np
import pandas as pd

from reporter._core.arrays import Ints
from reporter._tasks.classification.score.outcomes import Outcomes

_MOST_DENSE_CLASSES = 4096


def _cells(outcomes: Outcomes, codes: Ints) -> tuple[Ints, Ints, Ints]:
    place = np.full(outcomes.classes, -1)
    place[codes] = diagonal = np.arange(len(codes))
    truth, prediction, counts = outcomes.confusions
    shown = (place[truth] >= 0) & (place[prediction] >= 0)
    return (
        np.append(diagonal, place[truth][shown]),
        np.append(diagonal, place[prediction][shown]),
        np.append(outcomes.totals[0, codes], counts[shown]),
    )


def confusion_counts(outcomes: Outcomes, codes: Ints) -> Ints:
    rows, columns, counts = _cells(outcomes, codes)
    matrix = np.zeros((len(codes), len(codes)), dtype=np.int64)
    matrix[rows, columns] = counts
    return matrix


def confusion_frame(outcomes: Outcomes, codes: Ints, index: pd.Index, header: pd.Index) -> pd.DataFrame:
    if len(codes) <= _MOST_DENSE_CLASSES:
        return pd.DataFrame(confusion_counts(outcomes, codes), index=index, columns=header)
    rows, columns, counts = _cells(outcomes, codes)
    sparse = {}
    for column, cells in pd.Series(columns).groupby(columns).indices.items():
        dense = np.zeros(len(codes), dtype=np.int32)
        dense[rows[cells]] = counts[cells]
        sparse[column] = pd.arrays.SparseArray(dense, fill_value=0)
    return pd.DataFrame(sparse, index=index).set_axis(header, axis=1)
