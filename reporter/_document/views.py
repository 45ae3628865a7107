"""How a task describes its items to the explorer: facets to filter by, orders, and sliders."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reporter._core.arrays import Bools, Floats, Ints, offsets_of
from reporter._document.blocks import Scorecard
from reporter._messages import Text


@dataclass(frozen=True, eq=False)
class Facet:
    key: str  # its name in links
    title: Text
    labels: Sequence[Text]
    codes: Ints  # places in `labels`
    rows: Ints | None = None  # the item of each code, where items have none or several
    listed: bool = True  # False if it only serves links
    ordered: bool = False  # its values keep their order; otherwise the most frequent come first
    titled: bool = True  # False if a label alone names the filter, as "Mistakes" does

    def members(self, code: int) -> Ints:
        """The rows with this value, in order."""
        rows, bounds = self._by_code
        return rows[bounds[code] : bounds[code + 1]]

    def counts(self, mask: Bools) -> Ints:
        """By code, how many of these items have it."""
        rows, bounds = self._by_code
        return np.diff(np.concatenate([[0], np.cumsum(mask[rows])])[bounds])

    @cached_property
    def _by_code(self) -> tuple[Ints, Ints]:
        if self.rows is None:
            # numpy sorts small integers in linear time.
            codes = self.codes.astype(np.min_scalar_type(len(self.labels)))
            rows: Ints = np.argsort(codes, kind="stable")
        else:
            pairs = np.unique(self.codes.astype(np.int64) << 32 | self.rows)
            codes, rows = pairs >> 32, pairs & 0xFFFFFFFF
        return rows, offsets_of(np.bincount(codes, minlength=len(self.labels)))


@dataclass(frozen=True, eq=False)
class Order:
    title: Text
    values: Callable[[], Floats | Ints]  # one for each item; the least comes first


@dataclass(frozen=True, eq=False)
class Control:
    """A slider. Each step has its own scores, and filters the items to those that fail there."""

    key: str
    title: Text
    labels: Sequence[Text]  # one for each step
    start: int
    chip: Callable[[Text], Text]  # names the filter, given a step's label
    failing: Callable[[int], Bools]
    figures: Callable[[int, Bools], Scorecard]  # at a step, for the items of a mask
