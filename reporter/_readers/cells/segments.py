"""Columns of text, and of several texts per item."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter._core.arrays import Ints, list_column, owners, to_numpy, unnested
from reporter._readers import limits
from reporter._readers.cells.values import as_strings, first_true, is_list, strings
from reporter._readers.column import Column
from reporter._readers.table import holds_records


def segments(column: Column) -> pa.Array:
    """Read one string per item, or null where there is none. An empty list is an empty string."""
    if holds_records(column):
        raise column.error(0, "this is a dict, not a string. Pass the text that it holds.")
    array, empty = column.array, np.zeros(len(column), dtype=bool)
    while is_list(array.type):
        members, lengths = unnested(array)
        several = first_true(lengths > 1)
        if several is not None:
            raise column.error(
                several,
                "this is a list, not a string. Pass one string per item; join tokens with ' '.join(tokens).",
            )
        if not lengths.all():
            members = members.take(pa.array(np.cumsum(lengths) - 1, mask=lengths == 0))
        empty |= (lengths == 0) & to_numpy(array.is_valid())
        array = members
    texts = as_strings(array, column)
    return _within_limit(
        pc.if_else(empty, pa.scalar("", texts.type), texts) if empty.any() else texts, column
    )


def segment_lists(columns: Sequence[Column]) -> pa.Array:
    """Gather each item's strings from columns of strings or of lists. Nulls are left out."""
    parts = [_members(column) for column in columns]
    values, rows = parts[0]
    if len(parts) > 1:
        rows = np.concatenate([rows for _, rows in parts])
        order = np.argsort(rows, kind="stable")
        values, rows = pa.concat_arrays([values for values, _ in parts]).take(order), rows[order]
    return list_column(values, np.bincount(rows, minlength=len(columns[0])))


def _members(column: Column) -> tuple[pa.Array, Ints]:
    if is_list(column.array.type):
        members, lengths = unnested(column.array)
        if pa.types.is_nested(members.type):
            raise column.error(
                0,
                "this list holds lists or dicts, not strings. Join each text's tokens with ' '.join(tokens).",
            )
        rows = owners(lengths)
        values = _within_limit(strings(column.holding(members)), column, rows)
    else:
        values, rows = segments(column), np.arange(len(column))
    return (values.drop_null(), rows[np.asarray(values.is_valid())]) if values.null_count else (values, rows)


def _within_limit(texts: pa.Array, column: Column, rows: Ints | None = None) -> pa.Array:
    limit = limits.MAX_SEGMENT_CHARACTERS
    if (pc.max(pc.binary_length(texts)).as_py() or 0) > limit:
        long = first_true(pc.greater(pc.utf8_length(texts), limit))
        if long is not None:
            raise column.error(
                long if rows is None else rows[long],
                f"the text has {len(texts[long].as_py()):,} characters, and the limit is {limit:,}. "
                "Split it, or check the file's line ends.",
            )
    return texts
