"""Put each query's documents in rank order, settling only the ties that can be seen."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter._core.arrays import Floats, Ints, offsets_of, owners, places, to_numpy


@dataclass(frozen=True)
class Ordering:
    """A position is an index into all the lists, sorted and laid end to end."""

    rows: Ints  # the input row at each position
    tie_bounds: Ints  # where each run of equal scores starts, and where the last one ends

    def tie_around(self, positions: Ints) -> tuple[Ints, Ints]:
        """The first position with the same score, and the one after the last."""
        following = np.searchsorted(self.tie_bounds, positions, side="right")
        return self.tie_bounds[following - 1], self.tie_bounds[following]


def ordered(
    lengths: Ints, scores: Floats, grades: Ints, documents: pa.Array | None, ties: str, shown: Ints
) -> Ordering:
    """The order is exact for the documents with a positive grade, and at the positions `shown`."""
    begins_list = np.zeros(len(scores) + 1, dtype=bool)
    begins_list[offsets_of(lengths)] = True
    rows = np.arange(len(scores))
    if np.any((scores[1:] > scores[:-1]) & ~begins_list[1:-1]):
        rows = np.argsort(-scores)
        # Narrow integers get numpy's radix sort.
        owner = owners(lengths).astype(np.min_scalar_type(len(lengths)))
        rows = rows[np.argsort(owner[rows], kind="stable")]
        scores, gaining = scores[rows], grades[rows] > 0
    else:
        gaining = grades > 0
    begins_list[1:-1] |= scores[1:] != scores[:-1]
    ordering = Ordering(rows, np.flatnonzero(begins_list))

    starts, stops = ordering.tie_around(np.concatenate([np.flatnonzero(gaining), shown]))
    tied = stops - starts > 1
    starts, first = np.unique(starts[tied], return_index=True)
    sizes = stops[tied][first] - starts
    positions = np.repeat(starts, sizes) + places(sizes)
    members = rows[positions]
    rows[positions] = members[
        np.lexsort((members, _tie_key(members, grades, documents, ties), owners(sizes)))
    ]
    return ordering


def _tie_key(rows: Ints, grades: Ints, documents: pa.Array | None, ties: str) -> Ints:
    """Among equal scores the lowest key comes first."""
    if ties == "id" and documents is not None:
        return to_numpy(pc.rank(documents.take(rows), sort_keys="descending"))
    gains = np.maximum(grades[rows], 0)
    return {"worst": gains, "best": -gains, "order": rows}[ties]
