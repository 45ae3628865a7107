"""Which tokens of a reference line are in its longest common subsequence with a predicted line.

Of several longest subsequences, these take rouge-score's: walking back from the end, take a match, or
else give up a reference token if that costs nothing. A row or column of the usual table is held as
bits (Crochemore and others, 2001), with a bit set where that token adds nothing to the length.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def trace_many(columns: list[NDArray[Any]], whole: NDArray[Any]) -> NDArray[Any]:
    """For many pairs of lines at once, longest prediction first: the reference positions, as bits.

    `columns[j]` marks where each prediction's token j occurs in its reference line, and `whole` has a
    bit for every token of that line.
    """
    flat, stops = whole, []
    for equal in columns:
        flat = _advance(flat[: len(equal)], equal, whole[: len(equal)])
        stops.append(equal | ~flat)

    remaining, taken = whole.copy(), np.zeros_like(whole)
    for equal, stop in zip(reversed(columns), reversed(stops), strict=True):
        reach = _fill_down(stop & remaining[: len(equal)])
        match = (reach ^ reach >> 1) & equal
        taken[: len(equal)] |= match
        remaining[: len(equal)] = reach ^ match
    return taken


def trace_long(predicted: Sequence[int], references: Iterable[Sequence[int]]) -> Iterator[list[int]]:
    """For one long predicted line: the positions in each reference line. Here the bits are its tokens."""
    occurrences: dict[int, int] = defaultdict(int)
    for place, word in enumerate(predicted):
        occurrences[word] |= 1 << place
    whole = (1 << len(predicted)) - 1
    for line in references:
        rows = [whole]
        for word in line:
            rows.append(_advance(rows[-1], occurrences[word], whole))
        remaining, taken = whole, []
        for place in reversed(range(len(line))):
            end = (occurrences[line[place]] & remaining).bit_length()
            if end and (
                end == remaining.bit_length()
                or (rows[place + 1] & remaining).bit_count() < (rows[place] & remaining).bit_count()
            ):
                taken.append(place)
                remaining = (1 << end - 1) - 1
        yield taken


def _advance(flat: Any, equal: Any, whole: Any) -> Any:
    gained = flat & equal
    return ((flat + gained) | (flat - gained)) & whole


def _fill_down(bits: NDArray[Any]) -> NDArray[Any]:
    """Set every bit below the highest."""
    if bits.dtype == object:
        return np.array([(1 << value.bit_length()) - 1 for value in bits], dtype=object)
    # Clearing the bit after each set one keeps the conversion to a float from rounding up.
    return np.asarray((np.int64(1) << np.frexp(bits & ~(bits >> 1))[1]) - 1)
