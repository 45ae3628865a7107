"""Checked strings and ids from a column."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter._core.arrays import Bools, to_numpy
from reporter._core.wording import quoted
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
    """Null or only padding. Scored text uses `is_blank`, whose whitespace is the reference tools'."""
    return to_numpy(pc.equal(pc.binary_length(trimmed(strings)), 0).fill_null(True))


def as_strings(array: pa.Array, column: Column) -> pa.Array:
    """Single values of any type as text. `column` is where they came from."""
    if pa.types.is_nested(array.type):
        row = first_true(array.is_valid()) or 0
        raise column.error(min(row, len(column) - 1), "this is a collection. Pass one value per item.")
    try:
        return array.cast(pa.large_string())
    except pa.ArrowException:
        raise column.error(0, f"values of type {array.type} cannot be read as text. Pass strings.") from None


def strings(column: Column) -> pa.Array:
    """The values as text; null where one is missing."""
    return as_strings(column.array, column)


def identifiers(column: Column) -> pa.Array:
    """Integers if they were given as whole numbers, otherwise strings. None is missing; they may repeat."""
    array = column.array
    if is_number(array.type):
        array = _whole(array)
    if pa.types.is_int64(array.type):
        missing = first_true(array.is_null())
    else:
        array = as_strings(array, column)
        array = trimmed(array) if column.untyped else array
        missing = first_true(pc.equal(pc.binary_length(array), 0).fill_null(True))
    if missing is not None:
        raise column.error(missing, "the id is empty. Give every row an id.")
    return array


def unique_identifiers(column: Column) -> pa.Array:
    ids = identifiers(column)
    codes = to_numpy(ids.dictionary_encode().indices)
    repeat = first_true(codes != np.arange(len(codes)))
    if repeat is not None:
        earlier = column.place(int(codes[repeat]))
        escape = ", or pass --id-col with another column or “none”" if column.in_file else ""
        raise column.error(
            repeat,
            f"duplicate id {quoted(ids[repeat].as_py())}, first seen at {earlier} "
            f"({len(codes) - int(codes.max()) - 1:,} repeated in all). Give each item its own id{escape}.",
        )
    return ids


def _whole(numbers: pa.Array) -> pa.Array:
    try:
        return numbers.cast(pa.int64())
    except pa.ArrowException:
        return pc.if_else(pc.is_null(numbers, nan_is_null=True), None, numbers)
