"""Checked strings and ids from a column."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter._core.arrays import Bools, to_numpy
from reporter._readers.column import Column

PADDING = " \t\r\n\xa0\u3000\u200b\ufeff"


def is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind))


def is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind))


def is_list(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


def first_true(mask: pa.Array | Bools) -> int | None:
    flags = mask if isinstance(mask, np.ndarray) else to_numpy(mask.fill_null(False))
    return int(flags.argmax()) if flags.any() else None


def trimmed(strings: pa.Array) -> pa.Array:
    return pc.utf8_trim(strings, PADDING)


def is_empty_cell(strings: pa.Array) -> Bools:
    """Mark cells that are null or only padding. Scored text uses the reference tools' `is_blank`."""
    return to_numpy(pc.equal(pc.binary_length(trimmed(strings)), 0).fill_null(True))


def as_strings(array: pa.Array, column: Column) -> pa.Array:
    """Cast single values of any type to text. An error names their place in `column`."""
    if pa.types.is_nested(array.type):
        row = first_true(array.is_valid()) or 0
        raise column.error(min(row, len(column) - 1), "this is a collection. Pass one value per item.")
    try:
        return array.cast(pa.large_string())
    except pa.ArrowException:
        raise column.error(0, f"values of type {array.type} cannot be read as text. Pass strings.") from None


def strings(column: Column) -> pa.Array:
    """Read the values as text, or null where one is missing."""
    return as_strings(column.array, column)
