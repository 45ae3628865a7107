"""Tell a column of sentences from a column of ids."""

import pyarrow as pa
import pyarrow.compute as pc

from reporter._core.arrays import to_numpy

# Three words, or six characters of a script without spaces.
_SENTENCE = r"\S\s+\S+\s+\S|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{6}"


def holds_sentences(array: pa.Array) -> bool:
    if array.type not in (pa.string(), pa.large_string()) or len(array) == 0:
        return False
    return bool(to_numpy(pc.match_substring_regex(array[:1000], _SENTENCE).fill_null(False)).mean() > 0.5)
