"""How findings choose the queries behind them."""

import numpy as np

from reporter._core.arrays import Floats, Ints


def largest_first(amounts: Floats) -> Ints:
    rows = np.flatnonzero(amounts > 1e-12)
    return rows[np.argsort(-amounts[rows], kind="stable")]


def illustrating(rows: Ints) -> tuple[int, ...]:
    return tuple(rows.tolist())
