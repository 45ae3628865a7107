"""Texts and metadata from files: columns of the truth, --texts and --metadata."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter._core.arrays import Ints, to_numpy
from reporter._core.context import Annotations
from reporter._core.errors import InputError
from reporter._messages import msg, quoted
from reporter._readers.cells.numbers import looks_numeric
from reporter._readers.column import Column
from reporter._readers.formats import Content, parse_table
from reporter._readers.join.annotations import at_rows, item_texts, keyed_rows, metadata_arrays
from reporter._readers.join.by_position import cut_to
from reporter._readers.join.order import note_lone_ids
from reporter._readers.log import Log
from reporter._readers.names import ID, Role
from reporter._readers.options import FileOptions
from reporter._readers.roles.texts import slice_columns, text_columns
from reporter._readers.source.files import File, read_file
from reporter._readers.table import Table


def side_annotations(
    options: FileOptions,
    log: Log,
    count: int,
    keys: pa.Array | None,
    role: Role = ID,
    *,
    keyed_only: bool = False,
) -> Annotations:
    """Read --texts and --metadata, and join them by id where both sides have ids, otherwise by position.

    With `keyed_only`, a file that has no column of `role`'s names has its ids in the first column.
    """
    # --format and --header describe the truth and the predictions.
    plain = replace(options, format=None, header=None)
    texts, metadata = None, {}
    if options.texts is not None:
        content = Content.COLUMNS if keyed_only else Content.SEGMENTS
        table = _side_table(read_file(options.texts, "texts", plain, log), plain, content, role, count)
        ids = _side_ids(table, options, role, keyed_only)
        columns = text_columns(table, replace(options, text_col=()), [ids]) or table.others([ids])
        if not columns:
            raise InputError(f"{table.name} has ids but no texts. Add a column of texts.")
        texts = at_rows(item_texts(columns), _rows(table, ids, count, keys, options))
    if options.metadata is not None:
        table = _side_table(
            read_file(options.metadata, "metadata", plain, log), plain, Content.COLUMNS, role, count
        )
        ids = _side_ids(table, options, role, keyed_only)
        rows = _rows(table, ids, count, keys, options)
        asked = {table.get(name) for name in options.by}
        arrays = metadata_arrays([*slice_columns(table, options), *table.others([ids, *asked])])
        metadata = {name: at_rows(array, rows) for name, array in arrays.items()}
    return Annotations(None, texts, metadata)


def _side_table(file: File, options: FileOptions, content: Content, role: Role, count: int) -> Table:
    """A first row whose values occur nowhere else is a header, if it is one too many or the rest repeat."""
    table = cut_to(parse_table(file, options, content, role.names), count)
    if table.has_header or table.is_lines or not table.columns[0].untyped:
        return table
    if any(pc.any(pc.equal(column.array[1:], column.array[0])).as_py() for column in table.columns):
        return table
    if len(cut_to(table, count + 1, noted=False)) == count + 1:
        file.log.assume(
            msg("The first row of {file} was read as a header.", file=file.name),
            msg("Without it, there is one row per item."),
        )
        return cut_to(parse_table(file, replace(options, header=True), content), count)
    if len(table) == count and len(table.columns) == 1 and _stands_above_repeats(table.columns[0], file):
        raise InputError(
            f"{file.name} has {count - 1} rows under {quoted(table.columns[0].array[0].as_py())}, which "
            f"looks like a header, but there are {count} items. Add the missing row or, if that is a "
            "value, a header above it."
        )
    return table


def _stands_above_repeats(column: Column, file: File) -> bool:
    """Plain lines seldom have a header, so there the first must be the only value that does not repeat."""
    counts = to_numpy(column.array[1:].value_counts().field("counts"))
    if len(column) < 4 or looks_numeric(column):
        return False
    return 2 * len(counts) <= len(column) if file.format else bool(counts.min() > 1)


def _side_ids(table: Table, options: FileOptions, role: Role, keyed_only: bool) -> Column | None:
    if options.id_col == "none" or (len(table.columns) == 1 and not keyed_only):
        return None
    by_header = options.id_col is not None and not options.id_col.isdecimal()
    named = (table.get(options.id_col or "") if by_header else None) or next(iter(table.matches(role)), None)
    leads = keyed_only or (options.id_col == "1" and not table.has_header)
    return table.columns[0] if named is None and leads else named


def _rows(table: Table, ids: Column | None, count: int, keys: pa.Array | None, options: FileOptions) -> Ints:
    """Find each item's row in a file of texts or metadata."""
    if ids is not None and keys is not None:
        return keyed_rows(keys, ids)
    if len(table) != count:
        raise InputError(
            f"{table.name} has {len(table)} rows but there are {count} items. "
            "Give it one row per item, or give it and the truth a column of ids."
        )
    if ids is not None:
        note_lone_ids(ids, msg("the truth"), options)
    table.columns[0].note_join("position")
    return np.arange(count)
