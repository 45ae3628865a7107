"""Parquet and .npy files as tables."""

import io
import math
import tokenize
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter._core.errors import EmptyInput, InputError
from reporter._readers import limits
from reporter._readers.cells.values import is_text
from reporter._readers.column import Column
from reporter._readers.paths import too_large
from reporter._readers.source.files import File
from reporter._readers.table import Table
from reporter._readers.tables.memory import array_cells

_USUAL_EXPANSION = 20


def parquet_table(file: File) -> Table:
    try:
        table = _read_parquet(file)
        return _table(file, table.columns, table.column_names)
    except (InputError, MemoryError):
        raise
    except (pa.ArrowException, OSError, ValueError):
        raise InputError(f"{file.name} is not a Parquet file, or is damaged. Write it again.") from None


def _read_parquet(file: File) -> pa.Table:
    """Repeated strings stay dictionary-encoded, so that their full size is known before it is needed."""
    import pyarrow.parquet

    limit = max(limits.MAX_UNPACKED_BYTES, _USUAL_EXPANSION * len(file.data))
    described = pyarrow.parquet.read_metadata(pa.BufferReader(file.data))
    stored = sum(described.row_group(group).total_byte_size for group in range(described.num_row_groups))
    if max(stored, 8 * described.num_rows * described.num_columns) > limit:
        raise too_large(file.name, limit)
    texts = [field.name for field in described.schema.to_arrow_schema() if is_text(field.type)]
    table = pyarrow.parquet.ParquetFile(pa.BufferReader(file.data), read_dictionary=texts).read()
    table.validate(full=True)
    encoded = [
        part for column in table.columns if pa.types.is_dictionary(column.type) for part in column.chunks
    ]
    lengths = (
        pc.binary_length(part.dictionary).take(part.indices)
        for part in encoded
        if is_text(part.dictionary.type)
    )
    if sum(pc.sum(part).as_py() or 0 for part in lengths) > limit:
        raise too_large(file.name, limit)
    wide = pa.dictionary(pa.int32(), pa.large_string())
    return table.cast(
        pa.schema([field.with_type(wide) if field.name in texts else field for field in table.schema])
    )


def npy_table(file: File) -> Table:
    array = _array(file)
    if array.dtype.names and array.ndim == 1:
        return _table(
            file, [array_cells(array[key], file.name) for key in array.dtype.names], array.dtype.names
        )
    parts = list(array.T) if array.ndim == 2 else [array]
    return _table(file, [array_cells(part, file.name) for part in parts], [None] * len(parts))


def _array(file: File) -> Any:
    stream = io.BytesIO(file.data)
    try:
        with warnings.catch_warnings(action="ignore"):
            major, _ = np.lib.format.read_magic(stream)
            read = np.lib.format.read_array_header_1_0 if major == 1 else np.lib.format.read_array_header_2_0
            shape, by_columns, kind = read(stream)
        if kind.hasobject:
            raise InputError(
                f"{file.name} holds pickled Python objects, which are never loaded. "
                "Save it with a plain type, as in numpy.save(path, values.astype(str))."
            )
        if min(shape, default=1) < 1:
            raise EmptyInput(f"{file.name} is empty: its shape is {shape}. Save one row per item.")
        # Reading from the buffer, a header that overstates the size fails without allocating it.
        values = np.frombuffer(file.data, kind, math.prod(shape), stream.tell())
        return values.reshape(shape, order="F" if by_columns else "C")
    except InputError:
        raise
    except (ValueError, TypeError, OverflowError, SyntaxError, tokenize.TokenError):
        raise InputError(f"{file.name} is not a .npy file, or is damaged. Write it again.") from None


def _table(file: File, cells: Sequence[Any], headers: Sequence[str | None]) -> Table:
    if not cells or not len(cells[0]):
        raise EmptyInput(f"{file.name} is empty: it holds no rows. Check that it was written completely.")
    rows = range(1, len(cells[0]) + 1)
    columns = tuple(
        Column(values, file.name, file.log, header, place if len(cells) > 1 else None, rows, "row")
        for place, (values, header) in enumerate(zip(cells, headers, strict=True), 1)
    )
    return Table(file.name, columns, file.log)
