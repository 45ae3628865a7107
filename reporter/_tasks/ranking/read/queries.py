"""Rows that belong to queries: numbering them, and values that hold for a whole query."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter._core.arrays import Ints, owners, to_numpy, unnested
from reporter._messages import Text
from reporter._readers.cells.ids import identifiers
from reporter._readers.cells.values import first_true
from reporter._readers.column import Column, places_at
from reporter._readers.join.annotations import metadata_arrays


def numbered(column: Column) -> tuple[pa.Array, Ints]:
    """The distinct ids in order of first appearance, and each row's index among them."""
    encoded = identifiers(column).dictionary_encode()
    return encoded.dictionary, to_numpy(encoded.indices)


def first_rows(queries: Ints) -> Ints:
    """Where each query first appears, given that they are numbered in that order."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(queries), prepend=-1))


def first_change(values: pa.Array, queries: Ints) -> int | None:
    """The first row whose value differs from that of its query's first row."""
    expected = values.take(first_rows(queries)[queries])
    differs = pc.not_equal(values, expected).fill_null(False)
    return first_true(pc.or_(differs, pc.xor(values.is_null(), expected.is_null())))


def query_metadata(columns: list[Column], queries: Ints) -> dict[str, pa.Array]:
    """One value per query, from columns that have one in every row."""
    arrays = metadata_arrays(columns)
    for column, array in zip(columns, arrays.values(), strict=True):
        row = first_change(array, queries)
        if row is not None:
            raise column.error(
                row,
                "the value changes within a query. Slices hold whole queries, so give each query one value.",
            )
    return {name: array.take(first_rows(queries)) for name, array in arrays.items()}


def unrolled(column: Column) -> tuple[Column, Ints]:
    """A column with a list in each row as a column of their entries, and each list's length."""
    entries, lengths = unnested(column.array)
    if column.places is None:
        return replace(column, cells=entries, places=owners(lengths), unit="row"), lengths
    return replace(column, cells=entries, places=places_at(column.places, owners(lengths))), lengths


def row_place(column: Column, row: int) -> Text:
    """Where a whole row is, without naming a column."""
    return replace(column, header=None, position=None).where(row)
