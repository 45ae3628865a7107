"""Find in the first rows of candidate lists which rows form a query, for input that is partitioned."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from reporter._core.arrays import Ints
from reporter._core.prose import holds_sentences
from reporter._readers.cells.values import is_list
from reporter._readers.column import Column
from reporter._readers.names import ID
from reporter._readers.table import Table
from reporter._readers.tables.memory import column_of
from reporter._tasks.query_task import Grouping, RowJoin
from reporter._tasks.ranking.options import CandidatesOptions
from reporter._tasks.ranking.read.list_columns import ListColumns, both_sides, labels_side, scores_side
from reporter._tasks.ranking.read.list_joining import scored_rows
from reporter._tasks.ranking.read.lists import checked_size, grouped
from reporter._tasks.ranking.read.roles import QUERY_KEY, ColumnFlags
from reporter._tasks.task import PREDICTIONS, TRUTH


def argument_grouping(heads: Mapping[str, Table], options: CandidatesOptions) -> Grouping:
    if "y_true" not in heads or is_list(column_of(heads["y_true"], "y_true", heads["y_true"].log).array.type):
        return Grouping(options, QUERY_KEY)
    flat = Grouping(options, QUERY_KEY, repeated_ids="drop")
    if options.group_size is not None:
        return replace(flat, size=partial(checked_size, options.group_size, "y_true"))
    return replace(flat, queries={"queries": 0}) if "queries" in heads else flat


def file_grouping(
    heads: Mapping[str, Table], options: CandidatesOptions, flags: ColumnFlags, id_flag: str | None
) -> Grouping:
    truth, other, size = heads[TRUTH], heads.get(PREDICTIONS), options.group_size
    labels = both_sides(truth, flags, size)[0] if other is None else labels_side(truth, flags, size)
    queries = labels.queries
    if labels.table is not truth:  # each row holds the lists of one query
        named = queries is not None and not holds_sentences(queries.array)
        return Grouping(options, flags.query_key, repeated_ids="number" if named else "drop")
    if queries is not None and flags.query is None:
        # In the rows of one partition, a column may repeat by chance or fail to.
        flags = replace(flags, query=queries.header or (str(queries.position) if other is None else None))
    flat = Grouping(replace(options, query_col=flags.query), flags.query_key, repeated_ids="drop")
    if other is not None:
        scored = scores_side(other, flags, size)
        columns = {
            TRUTH: _join_columns(labels, other, id_flag),
            PREDICTIONS: _join_columns(scored, truth, id_flag, scored.ids and scored.values),
        }
        return replace(flat, join=RowJoin(columns, partial(_rows_and_queries, labels, scored, id_flag, size)))
    if size is not None:
        return replace(flat, size=partial(checked_size, size, truth.name))
    return flat if queries is None else replace(flat, queries={TRUTH: truth.columns.index(queries)})


def _join_columns(
    side: ListColumns, other: Table, id_flag: str | None, values: Column | None = None
) -> tuple[set[int], set[int]]:
    """The columns that `scored_rows` needs as they are, and those that it only compares."""
    table = side.table
    named = side.queries is not None and not holds_sentences(side.queries.array)
    exact = [
        side.ids,
        table.get(id_flag or "none"),
        *table.matches(ID),
        values,
        side.queries if named else None,
    ]
    shared = [each for each in table.others([side.values]) if other.get(each.header or str(each.position))]
    first, second = (
        {index for index, column in enumerate(table.columns) if column in wanted}
        for wanted in (exact, [*shared, side.queries])
    )
    return first, second


def _rows_and_queries(
    labels: ListColumns,
    scored: ListColumns,
    id_flag: str | None,
    size: int | None,
    truth: Table,
    other: Table,
) -> tuple[Ints, Ints]:
    labels, scored = _in_table(labels, truth), _in_table(scored, other)
    rows = scored_rows(labels, scored, id_flag)
    queries = labels.queries or (scored.queries and scored.queries.take(rows))
    return rows, grouped(labels.values, queries, size).owners


def _in_table(side: ListColumns, whole: Table) -> ListColumns:
    """The same roles, from the first rows to all."""
    index = side.table.columns.index
    queries, ids = (None if each is None else whole.columns[index(each)] for each in (side.queries, side.ids))
    return ListColumns(whole, whole.columns[index(side.values)], queries, ids, side.is_rank)
