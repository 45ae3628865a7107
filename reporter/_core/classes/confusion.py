"""The confusion matrix over some classes; rows are truth."""

import numpy as np
import pandas as pd

from reporter._core.arrays import Ints
from reporter._core.classes.outcomes import Outcomes

_MOST_DENSE_CLASSES = 4096


def _cells(outcomes: Outcomes, codes: Ints, unpaired: bool) -> tuple[Ints, Ints, Ints]:
    place = np.full(outcomes.classes, -1)
    place[codes] = diagonal = np.arange(len(codes))
    truth, prediction, counts = outcomes.confusions
    shown = (place[truth] >= 0) & (place[prediction] >= 0)
    rows, columns = (np.append(diagonal, place[side][shown]) for side in (truth, prediction))
    counts = np.append(outcomes.totals[0, codes], counts[shown])
    if not unpaired:
        return rows, columns, counts
    rest = [
        totals - np.bincount(side, counts, len(codes)).astype(np.int64)
        for totals, side in zip(outcomes.totals[1:, codes], (rows, columns), strict=True)
    ]
    last = np.full(len(codes), len(codes))
    return np.r_[rows, diagonal, last], np.r_[columns, last, diagonal], np.concatenate([counts, *rest])


def confusion_counts(outcomes: Outcomes, codes: Ints, *, unpaired: bool) -> Ints:
    """With `unpaired`, a last row and column hold what has no counterpart on the other side."""
    rows, columns, counts = _cells(outcomes, codes, unpaired)
    matrix = np.zeros((len(codes) + unpaired,) * 2, dtype=np.int64)
    matrix[rows, columns] = counts
    return matrix


def confusion_frame(
    outcomes: Outcomes, codes: Ints, index: pd.Index, header: pd.Index, *, unpaired: bool
) -> pd.DataFrame:
    if len(codes) <= _MOST_DENSE_CLASSES:
        return pd.DataFrame(confusion_counts(outcomes, codes, unpaired=unpaired), index=index, columns=header)
    rows, columns, counts = _cells(outcomes, codes, unpaired)
    sparse = {}
    for column, cells in pd.Series(columns).groupby(columns).indices.items():
        dense = np.zeros(len(index), dtype=np.int32)
        dense[rows[cells]] = counts[cells]
        sparse[column] = pd.arrays.SparseArray(dense, fill_value=0)
    return pd.DataFrame(sparse, index=index).set_axis(header, axis=1)
