"""Tables with a row per query, whose cells hold lists or dicts of documents."""

import pyarrow as pa

from reporter._readers.cells.values import is_list, is_number
from reporter._readers.column import Column
from reporter._readers.table import Table, holds_records
from reporter._tasks.ranking.read import roles
from reporter._tasks.ranking.read.roles import ColumnFlags


def holds_collections(table: Table) -> bool:
    return any(map(_holds_collections, table.columns))


def held_column(table: Table, flags: ColumnFlags, *, judged: bool) -> Column | None:
    """In a table with a row per query, the column that has its documents and any values in one cell.

    None where the documents and the values are in separate columns.
    """
    scalars = [column for column in table.columns if not _holds_collections(column)]
    documents = roles.find_column(table, roles.DOCUMENT, flags.document)
    if documents in scalars or flags.rank:
        return None
    values = table.find(*((roles.GRADE, flags.grade) if judged else (roles.SCORE, flags.score)), scalars)
    relevant = next(iter(table.matches(roles.RELEVANT, scalars)), None) if judged else None
    if values in scalars:
        return None
    if values is None and judged:
        return relevant or (documents if _holds_entries(documents) else None)
    if values is None:
        return None if table.matches(roles.RANK, [documents]) else documents
    if holds_records(values) or not _holds_numbers(values):
        return values
    # Numbers in a column such as "relevant" are document ids, unless there is one for each document.
    beside = (
        documents is not None and not holds_records(documents) and _lengths(documents) == _lengths(values)
    )
    return values if values is relevant and not beside else None


def _holds_entries(documents: Column | None) -> bool:
    """Whether the column holds documents with their values, as opposed to bare ids."""
    if documents is None:
        return False
    return holds_records(documents) or bool(pa.types.is_nested(documents.array.type.value_type))


def _holds_numbers(lists: Column) -> bool:
    kind = lists.array.type.value_type
    return is_number(kind) or bool(pa.types.is_boolean(kind))


def _lengths(lists: Column) -> list[int]:
    return list(lists.array.value_lengths().to_pylist())


def _holds_collections(column: Column) -> bool:
    return holds_records(column) or is_list(column.array.type)
