"""Which scripts a text is written in. The counts add up, so parts of a test set can be counted apart."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import regex
from numpy.typing import NDArray

from reporter._core.arrays import Bools, Floats, Ints, offsets_of, owners, ratio
from reporter._core.text.strings import classify, code_points, utf8_bytes

_HAN = r"\p{Han}"
_KANA = r"[\p{Hiragana}\p{Katakana}\u3006\u3099\u309a\u30fc\uff70\uff9e\uff9f]"
_SOUTH_EAST_ASIAN = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
UNSPACED = f"[{_HAN}{_KANA}{_SOUTH_EAST_ASIAN}]"

_SCRIPTS = (*(rf"[\p{{L}}&&{script}]" for script in (_HAN, _KANA, _SOUTH_EAST_ASIAN)), r"\p{L}")
_WIDE = rf"[{UNSPACED}\u3000-\u303f\uff00-\uffef]"


@dataclass(frozen=True)
class Letters:
    """Letter counts with a row per text. Columns: ASCII, Han, kana, South-East Asian, any other."""

    counts: Ints

    @classmethod
    def of(cls, texts: pa.Array) -> Self:
        return cls._between(*utf8_bytes(texts))

    @classmethod
    def of_all(cls, texts: pa.Array) -> Self:
        """One row for all the texts together."""
        encoded, offsets = utf8_bytes(texts)
        return cls._between(encoded, offsets[[0, -1]])

    @classmethod
    def _between(cls, encoded: NDArray[np.uint8], offsets: Ints) -> Self:
        counts = np.zeros((len(offsets) - 1, len(_SCRIPTS) + 1), np.int64)
        # The bytes above ASCII are valid UTF-8 by themselves, and often few.
        if len(above := np.flatnonzero(encoded >= 0x80)):
            rest = encoded[above]
            codes = code_points(str(rest.data, "utf-8"))
            scripts = classify(codes.astype(np.min_scalar_type(codes.max())), *_SCRIPTS)
            text = owners(np.diff(np.searchsorted(above[rest >= 0xC0], offsets)))
            counts += np.bincount(text * counts.shape[1] + scripts, None, counts.size).reshape(counts.shape)
        counts[:, 0] = _count_between((encoded | 0x20) - ord("a") < 26, offsets)
        return cls(counts)

    def __add__(self, other: Self) -> Self:
        return type(self)(self.counts + other.counts)

    @property
    def han(self) -> Floats:
        return self._share(1)

    @property
    def kana(self) -> Floats:
        return self._share(2)

    @property
    def unspaced(self) -> Floats:
        return self._share(1, 2, 3)

    @property
    def non_ascii(self) -> Floats:
        return self._share(1, 2, 3, 4)

    def _share(self, *columns: int) -> Floats:
        return ratio(self.counts[:, columns].sum(axis=1), self.counts.sum(axis=1))


def _count_between(marked: Bools, offsets: Ints) -> Ints:
    """How many are marked from each offset to the next, counted 64 at a time."""
    packed = np.packbits(marked, bitorder="little")
    words = np.append(packed, np.zeros(8 - len(packed) % 8, np.uint8)).view("<u8")
    word, bit = np.divmod(offsets, 64)
    below = words[word] & (np.uint64(1) << bit.astype(np.uint64)) - np.uint64(1)
    before: Ints = offsets_of(np.bitwise_count(words))[word] + np.bitwise_count(below)
    return np.diff(before)


def closed_up(phrase: str) -> str:
    """Remove the spaces that joining tokens put into a script written without them."""
    return regex.sub(f"(?<={_WIDE}) (?={_WIDE})", "", phrase, flags=regex.VERSION1)
