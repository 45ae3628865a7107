"""Texts cut into tokens, each token being a number."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter._core.arrays import Bools, Ints, offsets_of, places, to_numpy
from reporter._core.text.strings import Strings


@dataclass(frozen=True)
class Tokens:
    ids: Ints  # end to end; indexes into the vocabulary
    lengths: Ints  # tokens in each text
    vocabulary: Strings
    source: Strings  # the texts as they were cut, each followed by a space
    starts: Ints  # where each token lies in the source
    ends: Ints

    def without(self, words: Bools) -> Self:
        """Drop the tokens whose vocabulary entry is marked."""
        kept = np.flatnonzero(~words[self.ids])
        starts = self.starts[kept]
        lengths = self.source.count(starts)
        return replace(self, ids=self.ids[kept], lengths=lengths, starts=starts, ends=self.ends[kept])

    def respelled(self, respell: Callable[[str], str]) -> Self:
        """Apply a function to each distinct word. Words that become equal become one."""
        spellings = [respell(word) for word in self.vocabulary.to_list()]
        numbers, words = numbered(pa.array(spellings, pa.large_string()))
        return replace(self, ids=numbers[self.ids], vocabulary=Strings.of(words))

    def line_numbers(self) -> Ints:
        """For each token, a number that rises with every line feed and every new text."""
        feeds = np.flatnonzero(self.source.codes == ord("\n"))
        breaks = np.sort(np.concatenate([feeds, self.source.offsets[1:]]))
        tokens_before = np.searchsorted(self.starts, breaks)
        return np.repeat(np.arange(len(breaks)), np.diff(tokens_before, prepend=0))


def numbered(words: pa.Array) -> tuple[Ints, pa.Array]:
    """A number for each word, and the distinct words in the order of those numbers."""
    encoded = words.dictionary_encode()
    return to_numpy(encoded.indices), encoded.dictionary


def stretches(starts: Ints, lengths: Ints) -> Ints:
    """Every position of these stretches, end to end."""
    return np.repeat(starts, lengths) + places(lengths)


def spaced(texts: pa.Array) -> Strings:
    """The texts with a space after each, so that no token runs into the next text."""
    nothing, space = pa.array(["", " "], pa.large_string())
    return Strings.of(pc.binary_join_element_wise(texts, nothing, space))


def token_spans(joining: Bools, alone: Bools | None = None) -> tuple[Ints, Ints]:
    """Starts and ends of the runs of `joining` characters and of the single `alone` ones."""
    inside = joining if alone is None else joining | alone
    continued = np.zeros(len(inside) + 1, dtype=bool)  # the character belongs to the token before it
    np.logical_and(joining[1:], joining[:-1], out=continued[1:-1])
    return np.flatnonzero(inside > continued[:-1]), np.flatnonzero(inside > continued[1:]) + 1


def cut(source: Strings, joining: Bools, alone: Bools | None = None) -> Tokens:
    """Characters in neither mask separate tokens. No character is in both."""
    starts, ends = token_spans(joining, alone)
    ids, vocabulary = _number_spans(source, starts, ends)
    return Tokens(ids, source.count(starts), vocabulary, source, starts, ends)


def _number_spans(source: Strings, starts: Ints, ends: Ints) -> tuple[Ints, Strings]:
    if not len(starts):
        return np.zeros(0, np.int32), Strings(source.codes[:0], offsets_of(starts))
    # Seen as an Arrow array, the source is tokens and the gaps between them by turns.
    width = source.codes.itemsize
    edges = np.empty(2 * len(starts), np.int32)
    edges[0::2], edges[1::2] = starts, ends
    edges *= width
    pieces = pa.Array.from_buffers(
        pa.binary(), len(edges) - 1, [None, *map(pa.py_buffer, (edges, source.codes))]
    )
    encoded = pc.take(pieces, np.arange(0, len(edges), 2), boundscheck=False).dictionary_encode()
    _, offset_buffer, data = encoded.dictionary.buffers()
    offsets = np.frombuffer(offset_buffer, np.int32, len(encoded.dictionary) + 1) // width
    return to_numpy(encoded.indices), Strings(np.frombuffer(data, source.codes.dtype, offsets[-1]), offsets)
