"""Predictions beside their references, in batches of bounded size."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pyarrow as pa

from reporter._core.arrays import Floats, Ints, matrix_column, offsets_of, owners, unnested
from reporter._core.chunks import map_chunks
from reporter._core.text.scripts import Letters
from reporter._core.text.strings import utf8_bytes

# Large enough to hide Python's overhead, small enough for the processor's cache.
BATCH_BYTES = 400_000
_BYTES_PER_TEXT = 8  # so that a batch of empty texts is bounded too


@dataclass(frozen=True)
class Pairing:
    """How texts belong together: first every item's prediction, then all references, item by item."""

    reference_counts: Ints  # at least one for each item

    @property
    def items(self) -> int:
        return len(self.reference_counts)

    @cached_property
    def owner(self) -> Ints:
        """For each reference, its item."""
        return owners(self.reference_counts)

    @cached_property
    def first(self) -> Ints:
        """For each item, its first reference."""
        return offsets_of(self.reference_counts)[:-1]

    @property
    def is_one_to_one(self) -> bool:
        return len(self.owner) == self.items

    def sides(self, per_text: Ints) -> tuple[Ints, Ints]:
        """For each reference, the value of its prediction and its own."""
        return per_text[self.owner], per_text[self.items :]

    def best(self, merit: Floats | Ints) -> Ints:
        """For each item, the reference of highest merit; the first of equals."""
        if self.is_one_to_one:
            return self.first
        leaders = np.flatnonzero(merit == np.maximum.reduceat(merit, self.first)[self.owner])
        return leaders[np.searchsorted(leaders, self.first)]


@dataclass(frozen=True)
class Batch:
    texts: pa.Array  # in the order that `Pairing` describes
    pairing: Pairing

    @classmethod
    def of(cls, references: pa.Array, predictions: pa.Array) -> Self:
        flat, counts = unnested(references)
        return cls(pa.concat_arrays([predictions, flat]), Pairing(counts))

    @property
    def predictions(self) -> pa.Array:
        return self.texts[: self.pairing.items]

    @property
    def references(self) -> pa.Array:
        return self.texts[self.pairing.items :]


def text_chunks(texts: pa.Array) -> list[slice]:
    return _chunks(_running_size(texts))


def score_batches(
    score: Callable[[Batch], Mapping[str, Any]], references: pa.Array, predictions: pa.Array
) -> dict[str, pa.Array]:
    """Run `score` on batches of items and join the vectors and matrices that it returns."""
    flat, counts = unnested(references)
    chunks = _chunks(_running_size(predictions) + _running_size(flat)[offsets_of(counts)])
    parts = map_chunks(lambda rows: score(Batch.of(references[rows], predictions[rows])), chunks)
    joined = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return {name: matrix_column(part) if part.ndim == 2 else pa.array(part) for name, part in joined.items()}


def count_letters(texts: pa.Array) -> Letters:
    """The letters of all the texts together."""
    nothing = Letters.of(pa.array([""], pa.large_string()))
    return sum((Letters.of_all(texts[rows]) for rows in text_chunks(texts)), nothing)


def _running_size(texts: pa.Array) -> Ints:
    return utf8_bytes(texts)[1] + _BYTES_PER_TEXT * np.arange(len(texts) + 1)


def _chunks(running_size: Ints) -> list[slice]:
    starts = np.searchsorted(running_size, np.arange(0, running_size[-1], BATCH_BYTES))
    edges = np.union1d(starts, [len(running_size) - 1]).tolist()
    return [slice(start, stop) for start, stop in pairwise(edges)]
