"""Parquet and .npy files as tables."""

import io
import math
import tokenize
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from reporter._core.errors import InputError
from reporter._readers import limits
from reporter._readers.column import Column
from reporter._readers.files import File
from reporter._readers.memory import array_cells
from reporter._readers.paths import too_large
from reporter._readers.table import Table


def parquet_table(file: File) -> Table:
    import pyarrow.parquet

    try:
        parquet = pyarrow.parquet.ParquetFile(pa.BufferReader(file.data))
        described = parquet.metadata
        stored = sum(described.row_group(group).total_byte_size for group in range(described.num_row_groups))
        if max(stored, 8 * described.num_rows * described.num_columns) > limits.MAX_FILE_BYTES:
            raise too_large(file.name, limits.MAX_FILE_BYTES)
        table = parquet.read()
        table.validate(full=True)
        return _table(file, table.columns, table.column_names)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError):
        raise InputError(f"{file.name} is not a Parquet file, or is damaged. Write it again.") from None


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
            raise InputError(f"{file.name} is empty: its shape is {shape}. Save one row per item.")
        # Reading from the buffer, a header that overstates the size fails without allocating it.
        values = np.frombuffer(file.data, kind, math.prod(shape), stream.tell())
        return values.reshape(shape, order="F" if by_columns else "C")
    except InputError:
        raise
    except (ValueError, TypeError, OverflowError, SyntaxError, tokenize.TokenError):
        raise InputError(f"{file.name} is not a .npy file, or is damaged. Write it again.") from None


def _table(file: File, cells: Sequence[Any], headers: Sequence[str | None]) -> Table:
    if not cells or not len(cells[0]):
        raise InputError(f"{file.name} is empty: it holds no rows. Check that it was written completely.")
    rows = range(1, len(cells[0]) + 1)
    columns = tuple(
        Column(values, file.name, file.log, header, place if len(cells) > 1 else None, rows, "row")
        for place, (values, header) in enumerate(zip(cells, headers, strict=True), 1)
    )
    return Table(file.name, columns, file.log)
