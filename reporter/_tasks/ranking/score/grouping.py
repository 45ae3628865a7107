"""Rows gathered by query, and handed out in chunks of whole queries."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from reporter._core.arrays import Ints, contiguous, offsets_of
from reporter._core.errors import InputError
from reporter._messages import Text, quoted

# Small enough that a chunk's arrays stay in the processor's cache.
CHUNK_ROWS = 1 << 17


@dataclass(frozen=True)
class Grouping:
    offsets: Ints  # where each query's rows start once they are gathered
    order: Ints | None  # the input row at each gathered place; None if they were together already
    place: Callable[[int], Text]

    @classmethod
    def of(cls, owners: Ints, queries: int, place: Callable[[int], Text]) -> "Grouping":
        if np.all(owners[1:] >= owners[:-1]):
            return cls(np.searchsorted(owners, np.arange(queries + 1, dtype=owners.dtype)), None, place)
        order = np.argsort(owners.astype(np.min_scalar_type(queries)), kind="stable")
        return cls(offsets_of(np.bincount(owners, minlength=queries)), order, place)

    def gathered(self, column: Any) -> Any:
        return column if self.order is None or column is None else column.take(self.order)

    def lengths(self, queries: slice) -> Ints:
        return np.diff(self.offsets[queries.start : queries.stop + 1])

    def rows(self, queries: slice) -> slice:
        return slice(int(self.offsets[queries.start]), int(self.offsets[queries.stop]))

    def refuse_duplicates(
        self, earlier: Ints, later: Ints, documents: pa.Array, queries: slice, noun: str
    ) -> None:
        """The rows are counted within the chunk of `queries`."""
        if len(later) == 0:
            return
        both = np.array([earlier[later.argmin()], later.min()])
        rows = both + self.rows(queries).start
        first, second = (self.place(int(row)) for row in (rows if self.order is None else self.order[rows]))
        raise InputError(
            f"{second}: duplicate {noun} {quoted(documents[int(both[0])].as_py())}, already listed for "
            f"this query at {first}. Keep one row for each query and {noun}, or choose the right "
            "ids (--doc-col)."
        )


def chunks_of(offsets: Ints) -> list[slice]:
    """Ranges of queries with about CHUNK_ROWS rows each; one empty range if there is no query."""
    cuts = np.searchsorted(offsets, np.arange(CHUNK_ROWS, offsets[-1], CHUNK_ROWS))
    bounds = np.unique(np.concatenate([[0], cuts, [len(offsets) - 1]])).tolist()
    return [slice(start, stop) for start, stop in pairwise(bounds)] or [slice(0, 0)]


def strings_in(column: pa.Array | pa.ChunkedArray, rows: slice) -> pa.Array:
    return contiguous(column.slice(rows.start, rows.stop - rows.start))
