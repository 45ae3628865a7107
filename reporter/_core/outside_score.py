"""A score that was computed elsewhere, such as COMET or latency, as a column of a result's table.

The column's name holds the score's direction and range. So subsets, joins and saved files keep both, and a
slice whose values happen to lie between 0 and 1 is not mistaken for a proportion.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from reporter._core.arrays import Bools, Floats, Ints, to_numpy
from reporter._core.metric import Metric
from reporter._core.stats.statistics import Statistics, means
from reporter._messages import msg

_PREFIX = "score:"
_RANGES = {  # the narrowest first
    "proportion": (0.0, 1.0),
    "positive": (0.0, math.inf),
    "negative": (-math.inf, 0.0),
    "any": (-math.inf, math.inf),
}


def range_of(values: Floats) -> str:
    """The narrowest range that holds the values. NaN is a gap."""
    return next(name for name, (low, high) in _RANGES.items() if not ((values < low) | (values > high)).any())


def widest(ranges: set[str]) -> str:
    return range_of(np.array([end for name in ranges for end in _RANGES[name]]))


@dataclass(frozen=True, eq=False)
class OutsideScore:
    name: str
    values: Floats  # NaN where an item has none
    range: str
    lower_is_better: bool = False

    @property
    def column_name(self) -> str:
        return f"{_PREFIX}{'lower' if self.lower_is_better else 'higher'}:{self.range}:{self.name}"

    @property
    def column(self) -> pa.Array:
        return pa.array(self.values, pa.float64(), from_pandas=True)

    @cached_property
    def present(self) -> Bools:
        return ~np.isnan(self.values)

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.present))

    @property
    def quality(self) -> Floats:
        """The values, with the sign that makes higher better."""
        return -self.values if self.lower_is_better else self.values

    @property
    def is_binary(self) -> bool:
        return bool(np.isin(self.values[self.present], (0, 1)).all())

    @cached_property
    def worst_first(self) -> Ints:
        """The items that do worse than the best one."""
        rows = np.flatnonzero(self.quality < self.quality[self.present].max(initial=-math.inf))
        return rows[np.argsort(self.quality[rows], kind="stable")]

    def statistics(self) -> Statistics:
        return means({self.name: np.nan_to_num(self.values)}, self.present)

    @cached_property
    def metric(self) -> Metric:
        extent, digits = self._extent_and_digits()
        return Metric(
            self.name,
            msg("The mean of the given values, over the items that have one."),
            "",
            *_RANGES[self.range],
            higher_is_better=not self.lower_is_better,
            extent=extent,
            digits=digits,
        )

    def _extent_and_digits(self) -> tuple[float, int]:
        values = self.values[self.present]
        # A cost in dollars also lies between 0 and 1, but far from filling that range.
        if not values.any() or (self.range == "proportion" and values.max() >= 0.5):
            return 1.0, 3
        size = float(np.abs(values).mean())
        extent = float(np.ptp(np.percentile(values, [5, 95])) or np.ptp(values) or size)
        return extent, min(max(2 - math.floor(math.log10(min(size, extent))), 0), 9)


def outside_scores(items: pa.Table) -> dict[str, OutsideScore]:
    found = {}
    for column in items.column_names:
        if column.startswith(_PREFIX):
            _, direction, bounds, name = column.split(":", 3)
            found[name] = OutsideScore(name, to_numpy(items[column]), bounds, direction == "lower")
    return found
