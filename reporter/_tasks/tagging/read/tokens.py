"""Each sentence's tokens, which the report shows and no entity score needs."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter._core.arrays import Bools, Ints, contiguous, list_column, to_numpy, unnested
from reporter._messages import msg
from reporter._readers.cells.values import as_strings, is_list, strings
from reporter._readers.column import Column
from reporter._readers.log import Log

_LISTS = pa.large_list(pa.large_string())


def token_lists(column: Column, lengths: Ints | None) -> pa.Array:
    """`lengths` count the tags, if there are any. Text is split as `tokens_in` does it."""
    if not is_list(column.array.type):
        return tokens_in(strings(column), lengths, column.log)
    values, counts = unnested(column.array)
    lists = list_column(as_strings(values, column).fill_null(""), counts)
    return blanked(lists, to_numpy(column.array.is_null()))


def tokens_in(texts: pa.Array, lengths: Ints | None, log: Log) -> pa.Array:
    """For spans, the characters. For tags, the words, unless only the characters are as many as the tags."""
    if lengths is None:
        log.assume(
            msg("Spans were read as character positions in the texts."),
            msg("If they count tokens, give a list of tokens for each sentence."),
        )
        return _characters(texts)
    split = words(texts)
    by_character = pc.and_(
        pc.not_equal(pc.list_value_length(split), lengths), pc.equal(pc.utf8_length(texts), lengths)
    )
    return pc.if_else(by_character, _characters(texts), split) if pc.any(by_character).as_py() else split


def blanked(lists: pa.Array, mask: Bools) -> pa.Array:
    """Null in the rows of the mask."""
    return lists.take(pa.array(np.arange(len(lists)), mask=mask)) if mask.any() else lists


def words(texts: pa.Array) -> pa.Array:
    """Split at whitespace. A blank text has no words."""
    texts = pc.ascii_trim_whitespace(texts.cast(pa.large_string()))
    split = pc.ascii_split_whitespace(texts).cast(_LISTS)
    return pc.if_else(pc.equal(texts, ""), pa.scalar([], _LISTS), split)


def _characters(texts: pa.Array) -> pa.Array:
    filled = contiguous(texts.cast(pa.large_string()).fill_null(""))
    whole = pc.binary_join(list_column(filled, np.array([len(filled)])), pa.scalar("", pa.large_string()))
    data = whole[0].as_buffer()
    # In UTF-8, every byte but 10xxxxxx starts a character.
    offsets = np.append(np.flatnonzero(np.frombuffer(data, np.uint8) & 0xC0 != 0x80), len(data))
    letters = pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), data)
    lists = list_column(letters, to_numpy(pc.utf8_length(filled)))
    return blanked(lists, to_numpy(texts.is_null()))
