"""The whole test set in little space, so that a file which holds some items can count them all.

Items that agree in every facet form a group, of which only the size and the facets' values are kept.
"""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from reporter._core.arrays import Ints

Members: TypeAlias = Mapping[str, Sequence[Ints]]  # for each facet and each of its values, the rows


def gaps(numbers: Ints) -> list[int]:
    """Sorted numbers as the steps between them, which compress far better."""
    return np.diff(np.sort(numbers), prepend=0).tolist()  # type: ignore[no-any-return]


def grouped(size: int, members: Members, most_numbers: int) -> dict[str, Any]:
    """Facets are taken in turn. One that would need more than `most_numbers` in all is left out."""
    random = np.random.default_rng(0)
    signatures = np.zeros(size, dtype=np.uint64)  # the sum of a random number for each of an item's values
    entries = np.zeros(size, dtype=np.int32)
    group, kept = np.zeros(size, dtype=np.int64), []
    for key, values in members.items():
        tried, counted = signatures.copy(), entries.copy()
        for rows, number in zip(
            values, random.integers(2**64, size=len(values), dtype=np.uint64), strict=True
        ):
            tried[rows] += number
            counted[rows] += 1
        codes, distinct = pd.factorize(tried)
        if len(distinct) + counted[_one_of_each(codes)].sum() <= most_numbers:
            signatures, entries, group = tried, counted, codes
            kept.append(key)
    # Groups that share their first values become neighbours, so most gaps are 1.
    firsts = _one_of_each(group)
    stands_for = np.full(size, -1)
    stands_for[firsts] = np.arange(len(firsts))
    having = {key: [(found := stands_for[rows])[found >= 0] for rows in members[key]] for key in kept}
    order = np.lexsort(
        [np.arange(len(firsts)), *(_last_code(having[key], len(firsts)) for key in kept[::-1])]
    )
    place = np.argsort(order)
    return {
        "sizes": np.bincount(group)[order].tolist(),
        "members": {key: [gaps(place[groups]) for groups in values] for key, values in having.items()},
    }


def _one_of_each(codes: Ints) -> Ints:
    rows = np.zeros(codes.max() + 1, dtype=np.int64)
    rows[codes] = np.arange(len(codes))
    return rows


def _last_code(values: Sequence[Ints], count: int) -> Ints:
    codes = np.full(count, -1, dtype=np.int32)
    for code, groups in enumerate(values):
        codes[groups] = code
    return codes
