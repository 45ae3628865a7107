"""Scores as a function of weighted items: the one interface that intervals and tests use."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from reporter._core.arrays import Floats, Ints, ratio

Scores: TypeAlias = dict[str, Floats]  # per key, one value for each row of weights or totals
Scorer: TypeAlias = Callable[[Floats], Scores]


class Statistics(Protocol):
    @property
    def keys(self) -> tuple[str, ...]: ...

    def scores(self) -> dict[str, float]:
        """The scores with every item counted once. NaN where undefined."""

    def pooled(self, unit: Ints, units: int) -> Scorer:
        """Put item i in `unit[i]`, and return a function from (rows, units) weights to scores."""


@dataclass(frozen=True)
class Additive:
    """Statistics that add up over items. `score` maps (rows, columns) totals to scores."""

    keys: tuple[str, ...]
    columns: Sequence[NDArray[Any]]
    score: Scorer

    def scores(self) -> dict[str, float]:
        totals = np.array([[column.sum(dtype=np.float64) for column in self.columns]])
        return first_row(self.score(totals), self.keys)

    def pooled(self, unit: Ints, units: int) -> Scorer:
        totals = np.column_stack([np.bincount(unit, column, units) for column in self.columns])
        return lambda weights: self.score(weights @ totals)


def means(values: Mapping[str, NDArray[Any]], among: NDArray[Any] | None = None) -> Additive:
    """Each key is the mean of its per-item values, over the items in the mask `among` if given."""
    columns = [column if among is None else column * among for column in values.values()]
    counted = np.ones(len(columns[0])) if among is None else among

    def score(totals: Floats) -> Scores:
        return {key: ratio(totals[:, i], totals[:, -1], np.nan) for i, key in enumerate(values)}

    return Additive(tuple(values), [*columns, counted], score)


def first_row(scores: Scores, keys: Sequence[str]) -> dict[str, float]:
    return {key: float(scores[key][0]) for key in keys}
