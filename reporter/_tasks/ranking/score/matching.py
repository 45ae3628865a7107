"""Find the rows that have the same query and document: duplicates, and judged results."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from reporter._core.arrays import Ints, to_numpy

_ODD = np.uint64(0x9E3779B97F4A7C15)
_WORD = 8
_MOST_WORDS = 6


def repeated_rows(queries: Ints, documents: pa.Array) -> tuple[Ints, Ints]:
    """Every row that repeats an earlier one, as (the nearest earlier row, that row).

    Nearly all of a run's rows are unique, so a cheap hash picks the few whose ids need comparing.
    """
    row_bits = np.uint64(len(documents).bit_length())
    keys = (_fingerprints(documents) + queries.astype(np.uint64)) * _ODD
    keys = (keys >> row_bits << row_bits) | np.arange(len(keys), dtype=np.uint64)
    keys.sort()
    alike = np.flatnonzero((keys[1:] ^ keys[:-1]) >> row_bits == 0)
    suspect = np.zeros(len(keys), dtype=bool)
    row_mask = (np.uint64(1) << row_bits) - np.uint64(1)
    suspect[keys[alike] & row_mask] = suspect[keys[alike + 1] & row_mask] = True

    rows = np.flatnonzero(suspect)
    pairs = queries[rows] * len(rows) + to_numpy(documents.take(rows).dictionary_encode().indices)
    order = np.argsort(pairs, kind="stable")
    same = np.flatnonzero(np.diff(pairs[order]) == 0)
    return rows[order[same]], rows[order[same + 1]]


def _fingerprints(strings: pa.Array) -> NDArray[np.uint64]:
    """A hash of each string's last few words of eight bytes, since ids tend to differ at the end."""
    hashes = np.zeros(len(strings), dtype=np.uint64)
    if len(strings) == 0:
        return hashes
    _, offset_buffer, data = strings.buffers()
    width = np.int64 if pa.types.is_large_string(strings.type) else np.int32
    offsets = np.frombuffer(offset_buffer, width, len(strings) + 1, strings.offset * width().itemsize)
    padded = bytes(_WORD) + memoryview(data)[offsets[0] : offsets[-1]]
    word_before: NDArray[np.uint64] = np.ndarray(len(padded) - _WORD + 1, "<u8", padded, strides=(1,))
    ends, lengths = offsets[1:] - offsets[0], np.diff(offsets)
    for skipped in range(0, min(int(lengths.max()), _MOST_WORDS * _WORD), _WORD):
        foreign_bits = np.clip(skipped + _WORD - lengths, 0, _WORD).astype(np.uint64) << np.uint64(3)
        hashes ^= word_before[np.maximum(ends - skipped, 0)] >> foreign_bits
        hashes *= _ODD
        hashes ^= hashes >> np.uint64(32)
    return hashes
