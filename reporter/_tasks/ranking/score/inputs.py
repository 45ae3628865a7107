"""What the readers hand to ranking."""

from collections.abc import Callable
from dataclasses import dataclass

import pyarrow as pa

from reporter._core.arrays import Floats, Ints
from reporter._messages import Text


@dataclass(frozen=True)
class Listing:
    """Rows of query, document and value, in any order: judgments with grades, or a run with scores."""

    queries: pa.Array  # the distinct ids, strings or integers, in order of first appearance
    owners: Ints  # each row's index into `queries`
    documents: pa.Array | pa.ChunkedArray  # strings
    values: Floats  # never NaN
    place: Callable[[int], Text]  # where a row came from, for errors: "bm25.run, line 12"

    def __len__(self) -> int:
        return len(self.values)


@dataclass(frozen=True)
class Candidates:
    """Rows that each have both a grade and a score."""

    owners: Ints  # each row's query, numbered from 0 in order of first appearance
    grades: Floats
    scores: Floats
    place: Callable[[int], Text]
    ids: pa.Array | None = None  # strings, unique within a query
    texts: pa.Array | None = None  # shown in examples in place of the ids

    def __len__(self) -> int:
        return len(self.scores)
