"""A key of several columns, such as a document and a sentence, as one column of ids."""

from dataclasses import replace
from functools import reduce

from reporter._readers.cells.ids import identifiers, pair_ids
from reporter._readers.options import FileOptions
from reporter._readers.table import Table


def with_key(table: Table, options: FileOptions) -> Table:
    """Add the column that `options.id_col` names, if the table has all its parts."""
    parts = [column for name in options.key_cols if (column := table.get(name)) is not None]
    if not parts or len(parts) < len(options.key_cols):
        return table
    key = replace(
        parts[0],
        cells=reduce(pair_ids, map(identifiers, parts)),
        header=options.id_col,
        position=len(table.columns) + 1,
        made_of=tuple(column.position for column in parts),
    )
    return replace(table, columns=(*table.columns, key))
