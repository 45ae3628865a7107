"""Bootstrap and permutation draws over any task's statistics.

A large test set is first dealt at random into a fixed number of units, and the units are drawn. They are
independent as the items are, so the answer is the same and its cost does not grow with the set.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from reporter._core.arrays import Floats
from reporter._core.chunks import progress_listener
from reporter._core.errors import InputError
from reporter._core.stats.statistics import Scorer, Scores, Statistics

DEFAULT_RESAMPLES = 1000
_MOST_UNITS = 2048
_FEWEST_UNITS = 128
_MOST_CELLS = 2**22  # in the unit totals, and in one block of draws


def check_resampling(resamples: int, seed: int) -> None:
    for name, value, least in (("resamples", resamples, 10), ("seed", seed, 0)):
        if not isinstance(value, Integral) or value < least:
            raise InputError(f"{name} (--{name}) is {value!r}. Give a whole number of at least {least}.")


@dataclass(frozen=True)
class Units:
    """The same items' totals, by unit, for one or more systems."""

    totals: Sequence[Floats]
    score: Scorer

    @classmethod
    def deal(cls, systems: Sequence[Statistics], items: int, rng: np.random.Generator) -> "Units":
        count = min(items, int(np.clip(_MOST_CELLS // systems[0].width, _FEWEST_UNITS, _MOST_UNITS)))
        unit = np.arange(items) if count == items else rng.permutation(items) % count
        return cls([system.unit_totals(unit, count) for system in systems], systems[0].score)

    def __len__(self) -> int:
        return len(self.totals[0])

    def observed(self) -> Scores:
        """The first system's scores or, for two systems, the second's minus the first's."""
        return self._contrast([totals.sum(axis=0, keepdims=True) for totals in self.totals])

    def bootstrap(self, resamples: int, rng: np.random.Generator) -> Scores:
        """`observed` on each resample. Two systems get the same draws."""
        count = len(self)

        def draw(rows: int) -> Scores:
            cells = rng.integers(0, count, (rows, count)) + count * np.arange(rows)[:, None]
            weights = np.bincount(cells.ravel(), minlength=rows * count).reshape(rows, count).astype(float)
            return self._contrast([weights @ totals for totals in self.totals])

        return self._in_blocks(draw, resamples)

    def swapped(self, permutations: int, rng: np.random.Generator) -> Scores:
        """`observed` after each unit has changed systems, or not, on the toss of a coin."""
        first, second = self.totals
        first_sum, second_sum = first.sum(axis=0), second.sum(axis=0)
        differences = (second - first)[(first != second).any(axis=1)]

        def draw(rows: int) -> Scores:
            moved = rng.integers(0, 2, (rows, len(differences)), dtype=bool).astype(float) @ differences
            return self._contrast([first_sum + moved, second_sum - moved])

        return self._in_blocks(draw, permutations)

    def _contrast(self, totals: Sequence[Floats]) -> Scores:
        first, *others = map(self.score, totals)
        return {key: others[0][key] - first[key] for key in first} if others else first

    def _in_blocks(self, draw: Callable[[int], Scores], total: int) -> Scores:
        size = max(1, _MOST_CELLS // 4 // max(self.totals[0].shape))
        listener = progress_listener.get()
        blocks = []
        for start in range(0, total, size):
            blocks.append(draw(min(size, total - start)))
            if listener:
                listener(min(start + size, total), total)
        return {key: np.concatenate([block[key] for block in blocks]) for key in blocks[0]}


def standard_error(draws: Floats, units: int) -> float:
    """With the usual n/(n − 1), which the bootstrap leaves out. Rounding noise counts as none."""
    defined = draws[np.isfinite(draws)]
    if len(defined) < 2:
        return 0.0
    error = float(defined.std(ddof=1) * np.sqrt(units / max(units - 1, 1)))
    return error if error > 1e-13 * float(np.abs(defined).max()) else 0.0
