"""Which scripts a text is written in. The counts add up, so parts of a test set can be counted apart."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import regex

from reporter._core.arrays import Floats, Ints, owners, ratio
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
        encoded, offsets = utf8_bytes(texts)
        counts = np.zeros((len(texts), len(_SCRIPTS) + 1), np.int64)
        if encoded.max(initial=0) >= 0x80:
            # The bytes above ASCII are valid UTF-8 by themselves, and often few.
            above = np.flatnonzero(encoded >= 0x80)
            rest = encoded[above]
            codes = code_points(str(rest.data, "utf-8"))
            scripts = classify(codes.astype(np.min_scalar_type(codes.max())), *_SCRIPTS)
            text = owners(np.diff(np.searchsorted(above[rest >= 0xC0], offsets)))
            counts += np.bincount(text * counts.shape[1] + scripts, minlength=counts.size).reshape(
                counts.shape
            )
        filled = np.diff(offsets) > 0
        is_ascii_letter = (encoded | 0x20) - ord("a") < 26
        counts[:, 0] = 0
        counts[filled, 0] = np.add.reduceat(
            is_ascii_letter.view(np.uint8), offsets[:-1][filled], dtype=np.uint32
        )
        return cls(counts)

    def total(self) -> Self:
        return type(self)(self.counts.sum(axis=0, keepdims=True))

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


def closed_up(phrase: str) -> str:
    """Remove the spaces that joining tokens put into a script written without them."""
    return regex.sub(f"(?<={_WIDE}) (?={_WIDE})", "", phrase, flags=regex.VERSION1)
