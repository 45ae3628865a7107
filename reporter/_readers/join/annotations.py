"""Ids, texts and metadata: by position, or keyed by id."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reporter._core.arrays import Ints, contiguous
from reporter._core.context import Annotations
from reporter._core.errors import InputError
from reporter._messages import msg
from reporter._readers.cells.ids import identifiers, rows_of, unique_identifiers
from reporter._readers.cells.numbers import numbers
from reporter._readers.cells.values import (
    as_strings,
    is_empty_cell,
    is_list,
    is_number,
    is_text,
    strings,
    trimmed,
)
from reporter._readers.column import Column, check_same_length, read_as
from reporter._readers.join.by_id import no_shared_ids
from reporter._readers.log import Log
from reporter._readers.names import ID, Role
from reporter._readers.table import Table
from reporter._readers.tables.memory import column_of, columns_of, is_frame, table_of

TEXT_SEPARATOR = " ‖ "
GIVEN_CLUSTERS = "(clusters)"  # the metadata column in which clusters that are given as values travel
_PLAIN_NUMBER = r"^-?(0|[1-9]\d{0,14})([.,]\d+)?([eE][-+]?\d+)?$"


def annotations_of(
    items: Column,
    *,
    ids: Any = None,
    texts: Any = None,
    metadata: Any = None,
    clusters: Any = None,
    repeats_allowed: bool = False,
) -> Annotations:
    """Read ids, texts, metadata and clusters, with an entry for each of `items` or as dicts keyed by id."""
    log = items.log
    id_column = None if ids is None else column_of(ids, "ids", log)
    if id_column is not None:
        check_same_length(items, id_column)
    keys = None if id_column is None else (identifiers if repeats_allowed else unique_identifiers)(id_column)
    text_array = None
    if keys is not None and isinstance(texts, Mapping):
        text_array = keyed_annotations(keys, log, texts=texts).texts
    elif texts is not None:
        text_columns = columns_of(texts, "texts", log)
        check_same_length(items, *text_columns)
        text_array = item_texts(text_columns)
    if keys is None and isinstance(clusters, Mapping):
        raise InputError("clusters is keyed by id, but the items have no ids. Pass ids, or a value per item.")
    columns: dict[str, pa.Array] = {}
    for source in metadata_sources(metadata, clusters, log):
        if keys is not None and isinstance(source, Mapping) and _is_keyed(source):
            columns |= keyed_annotations(keys, log, metadata=source).metadata
        elif not (isinstance(source, Mapping) and not source):
            table = table_of(source, "metadata", log)
            check_same_length(items, *table.columns)
            columns |= metadata_arrays(table.columns)
    return Annotations(keys, text_array, columns)


def metadata_sources(metadata: Any, clusters: Any, log: Log) -> list[Any]:
    """The metadata, then the values of the clusters in the form of metadata. Either may be absent."""
    if isinstance(clusters, Mapping):
        clusters = {GIVEN_CLUSTERS: clusters}
    elif isinstance(clusters, pd.Series):
        clusters = clusters.rename(GIVEN_CLUSTERS)
    elif clusters is not None:
        column = replace(column_of(clusters, "clusters", log), header=GIVEN_CLUSTERS)
        clusters = Table("clusters", (column,), log)
    return [source for source in (metadata, clusters) if source is not None]


def keyed_annotations(
    keys: pa.Array, log: Log, *, texts: Any = None, metadata: Any = None, role: Role = ID
) -> Annotations:
    """Look up each of `keys` in dicts, Series or frames keyed by id. The result has no `ids`.

    Metadata may be {column: {id: value}}, {id: {column: value}}, or a frame with the ids in its index or in
    a column with one of `role`'s names.
    """
    text_array = None
    if texts is not None:
        ids, columns = keyed_columns(texts, "texts", keys, role, log)
        text_array = at_rows(item_texts(columns), keyed_rows(keys, ids))
    arrays: dict[str, pa.Array] = {}
    for name, part in _metadata_parts(metadata, keys, log):
        ids, columns = keyed_columns(part, name, keys, role, log)
        rows = keyed_rows(keys, ids)
        arrays |= {header: at_rows(array, rows) for header, array in metadata_arrays(columns).items()}
    return Annotations(None, text_array, arrays)


def keyed_rows(keys: pa.Array, ids: Column, *, repeats_allowed: bool = False) -> Ints:
    """Find the row of `ids` for each key. A key that is absent gets -1 and a note."""
    read_as("ids", ids)
    ids.note_join("id")
    present = identifiers(ids) if repeats_allowed else unique_identifiers(ids)
    rows = rows_of(keys, present)
    missing = int((rows < 0).sum())
    if missing == len(rows):
        raise no_shared_ids(keys, "the truth", present, ids.source)
    if missing:
        ids.log.assume(
            msg("{file} lacks {count} of the {total} ids.", file=ids.source, count=missing, total=len(rows)),
            msg("Those items have no value from it."),
        )
    return rows


def at_rows(array: pa.Array, rows: Ints) -> pa.Array:
    """Take these rows of the array, with null where the row is -1."""
    return array.take(pa.array(rows, mask=rows < 0))


def item_texts(columns: Sequence[Column]) -> pa.Array:
    """Make one string per item, joining the parts of a pair such as premise and hypothesis."""
    read_as("texts", *columns)
    separator = pa.scalar(TEXT_SEPARATOR, pa.large_string())
    parts = [_flat_text(column, separator) for column in columns]
    if len(parts) == 1:
        return parts[0]
    return pc.binary_join_element_wise(*parts, separator, null_handling="replace")


def metadata_arrays(columns: Sequence[Column]) -> dict[str, pa.Array]:
    read_as("metadata", *columns)
    arrays = {
        column.header or f"column {column.position or 1}": _metadata_array(column) for column in columns
    }
    if len(arrays) < len(columns):
        raise InputError(f"{columns[0].source} has two columns of one name. Rename one of them.")
    return arrays


def _flat_text(column: Column, separator: pa.Scalar) -> pa.Array:
    array = column.array
    if not is_list(array.type):
        return strings(column)
    as_strings(array.flatten(), column)
    return pc.binary_join(array.cast(pa.large_list(pa.large_string())), separator)


def _metadata_array(column: Column) -> pa.Array:
    if (shown := _as_printed(column)) is not None:
        return pa.array([None if cell is None else str(cell) for cell in shown], pa.large_string())
    array = column.array
    if pa.types.is_boolean(array.type) or pa.types.is_integer(array.type):
        return array
    if is_number(array.type):
        # Through its shortest spelling, or float32's 0.1 would become 0.10000000149.
        values = (array.cast(pa.string()) if pa.types.is_float32(array.type) else array).cast(
            pa.float64(), safe=False
        )
        return pc.if_else(pc.is_finite(values), values, None)
    if not (column.untyped and is_text(array.type)):
        return strings(column)
    blank = is_empty_cell(array)
    text = contiguous(pc.if_else(pa.array(blank), None, trimmed(array)))
    return _as_numbers(text, column) or text


def _as_printed(column: Column) -> list[Any] | None:
    """Return Python values for lists, periods, intervals and UUIDs, which Arrow would print oddly."""
    stored = column.cells if column.in_arrow else column.array
    if pa.types.is_dictionary(stored.type):
        stored = contiguous(stored).dictionary_decode()
    if getattr(stored.type, "extension_name", "").startswith("pandas."):
        return [
            None if pd.isna(cell) else cell for cell in stored.type.to_pandas_dtype().__from_arrow__(stored)
        ]
    unusual = isinstance(stored.type, pa.BaseExtensionType) or pa.types.is_duration(stored.type)
    return column.objects if unusual or pa.types.is_nested(stored.type) else None


def _as_numbers(text: pa.Array, column: Column) -> pa.Array | None:
    """Read metadata as numbers for binning, unless that would merge values such as 1.1 and 1.10."""
    distinct = text.drop_null().unique()
    if not len(distinct) or not pc.all(pc.match_substring_regex(distinct, _PLAIN_NUMBER)).as_py():
        return None
    try:
        values = numbers(Column(distinct, column.source, Log(), decimal_comma=column.decimal_comma))
    except InputError:
        return None
    if len(np.unique(values)) < len(values) <= 20:
        return None
    whole = not pc.any(pc.match_substring_regex(distinct, "[.,eE]")).as_py()
    return pa.array(values.astype(np.int64) if whole else values).take(pc.index_in(text, value_set=distinct))


def _is_keyed(metadata: Mapping[Any, Any]) -> bool:
    return bool(metadata) and all(isinstance(value, Mapping) for value in metadata.values())


def _metadata_parts(metadata: Any, keys: pa.Array, log: Log) -> list[tuple[str, Any]]:
    if not isinstance(metadata, Mapping):
        return [] if metadata is None else [("metadata", metadata)]
    if not all(isinstance(part, Mapping | pd.Series) for part in metadata.values()):
        return [("metadata", table_of(metadata, "metadata", log))]
    outer = identifiers(column_of(list(metadata), "metadata", log))
    if len(outer) and _is_keyed(metadata) and (rows_of(outer, keys) >= 0).any():
        return [("metadata", pd.DataFrame(list(metadata.values()), index=list(metadata), dtype=object))]
    return [("metadata", pd.Series(part, name=name, dtype=object)) for name, part in metadata.items()]


def keyed_columns(
    values: Any, name: str, keys: pa.Array, role: Role, log: Log
) -> tuple[Column, Sequence[Column]]:
    if isinstance(values, Mapping):
        return column_of(list(values), name, log), [column_of(list(values.values()), name, log)]
    if is_frame(values) or isinstance(values, pd.Series | Table):
        table = table_of(values, name, log)
        named = table.matches(role)
        if named and len(table.columns) > 1:
            return named[0], table.others(named[:1])
        if isinstance(values, pd.Series | pd.DataFrame):
            return column_of(values.index, name, log), table.columns
    raise InputError(
        f"{name} must be keyed by id, not by position. Pass a dict, a Series or a DataFrame indexed by ids "
        f"such as {keys[0].as_py()!r}."
    )
