"""Texts and metadata from files: columns of the truth, --texts and --metadata."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import pyarrow as pa

from reporter._core.arrays import Ints
from reporter._core.context import Annotations
from reporter._core.errors import InputError
from reporter._core.wording import quoted
from reporter._readers.annotations import at_rows, joined_texts, keyed_rows, metadata_arrays
from reporter._readers.column import Column
from reporter._readers.formats import Content, read_table
from reporter._readers.log import Log
from reporter._readers.names import ID, TEXT, TEXT_PAIRS, Role
from reporter._readers.options import FileOptions
from reporter._readers.paths import InputPath
from reporter._readers.table import Table


def text_columns(table: Table, options: FileOptions, taken: Collection[Column | None] = ()) -> list[Column]:
    """Those that --text-col names, or else the ones with usual names."""
    if options.text_col:
        return [table.pick(name, TEXT.flag) for name in options.text_col]
    for names in TEXT_PAIRS:
        pair = [column for name in names if (column := table.get(name)) is not None and column not in taken]
        if len(pair) == 2:
            return pair
    return table.matches(TEXT, taken)[:1]


def slice_columns(table: Table, options: FileOptions, found: Collection[str] = ()) -> list[Column]:
    """The columns that --by names and this table has, each under the name by which it was asked for."""
    named = {name: table.get(name) for name in options.by if name not in found and not table.is_lines}
    return [replace(column, header=name) for name, column in named.items() if column is not None]


def side_annotations(
    options: FileOptions,
    log: Log,
    count: int,
    keys: pa.Array | None,
    role: Role = ID,
    *,
    keyed_only: bool = False,
) -> Annotations:
    """From --texts and --metadata: joined by id where both sides have ids, otherwise by position.

    With `keyed_only`, a file that has no column of `role`'s names has its ids in the first column.
    """
    texts, metadata = None, {}
    if options.texts is not None:
        content = Content.COLUMNS if keyed_only else Content.SEGMENTS
        table, ids = _side_table(options.texts, "texts", options, log, content, role, keyed_only)
        columns = text_columns(table, replace(options, text_col=()), [ids]) or table.others([ids])
        if not columns:
            raise InputError(f"{table.name} has ids but no texts. Add a column of texts.")
        texts = _aligned(joined_texts(columns), _rows(table, ids, count, keys))
    if options.metadata is not None:
        table, ids = _side_table(
            options.metadata, "metadata", options, log, Content.COLUMNS, role, keyed_only
        )
        rows = _rows(table, ids, count, keys)
        asked = {table.get(name) for name in options.by}
        arrays = metadata_arrays([*slice_columns(table, options), *table.others([ids, *asked])])
        metadata = {name: _aligned(array, rows) for name, array in arrays.items()}
    return Annotations(None, texts, metadata)


def _side_table(
    path: InputPath, name: str, options: FileOptions, log: Log, content: Content, role: Role, keyed_only: bool
) -> tuple[Table, Column | None]:
    # --format and --header describe the truth and the predictions.
    table = read_table(path, name, replace(options, format=None, header=None), log, content, role.names)
    by_header = options.id_col is not None and not options.id_col.isdecimal()
    candidates: Sequence[Column | None] = [
        table.get(options.id_col or "") if by_header else None,
        *table.matches(role),
    ]
    ids = next((column for column in candidates if column is not None), None)
    if ids is None and (keyed_only or (options.id_col == "1" and len(table.columns) > 1)):
        ids = table.columns[0]
    return table, ids


def _rows(table: Table, ids: Column | None, count: int, keys: pa.Array | None) -> Ints | None:
    if ids is not None and keys is not None:
        return keyed_rows(keys, ids)
    if len(table) != count:
        header = f" {table.description}" if len(table) == count + 1 and not table.is_lines else ""
        raise InputError(
            f"{table.name} has {len(table)} rows but there are {count} items.{header} Give it one row per "
            f"item, or give it and the truth a column {quoted('id')}; "
            "--by with a column's name marks its header."
        )
    return None


def _aligned(array: pa.Array, rows: Ints | None) -> pa.Array:
    return array if rows is None else at_rows(array, rows)
