"""Pair the rows of a file of labels with those of a file of scores."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter._core.arrays import Ints
from reporter._messages import msg, quoted
from reporter._readers.cells.ids import identifiers, pair_ids
from reporter._readers.cells.numbers import looks_numeric, numbers
from reporter._readers.cells.values import first_true, is_text, trimmed
from reporter._readers.column import Column, check_same_length
from reporter._readers.join.by_id import prediction_rows
from reporter._readers.join.order import check_order
from reporter._readers.names import ID
from reporter._readers.options import FileOptions
from reporter._tasks.ranking.read.list_columns import ListColumns
from reporter._tasks.ranking.read.queries import first_change, numbered
from reporter._tasks.ranking.read.ranks import only_rises


def scored_rows(labels: ListColumns, scored: ListColumns, id_flag: str | None) -> Ints:
    """For each labelled row, its row among the scores: by id where both files have ids, else by position."""
    if id_flag != "none":
        sides = (labels, scored)
        if id_flag is not None:
            return prediction_rows(*(side.table.pick(id_flag, ID.flag) for side in sides))
        ids = [side.ids or _row_ids(side) for side in sides]
        if ids[0] is not None and ids[1] is not None:
            if labels.queries is not None and scored.queries is not None:
                return prediction_rows(_paired(labels.queries, ids[0]), _paired(scored.queries, ids[1]))
            if len(numbered(ids[0])[0]) == len(ids[0]):
                return prediction_rows(ids[0], ids[1])
    check_same_length(labels.values, scored.values)
    _check_same_order(labels, scored)
    check_order(labels.table, scored.table, [labels.values, scored.values], FileOptions(id_col=id_flag))
    if scored.ids is not None and scored.queries is not None:
        _note_sorted(scored, numbered(scored.queries)[1], labels.table.name)
    return np.arange(len(labels.values))


def _row_ids(side: ListColumns) -> Column | None:
    """A column "id", unless it only repeats the query."""
    column = side.table.find(ID, None, [side.queries])
    if column is None or side.queries is None:
        return column
    queries = numbered(side.queries)[1]
    repeats = queries.max() + 1 < len(queries) and first_change(_spelled(column), queries) is None
    return None if repeats else column


def _spelled(column: Column) -> pa.Array:
    return identifiers(column).cast(pa.large_string())


def _paired(queries: Column, ids: Column) -> Column:
    return replace(ids, cells=pair_ids(identifiers(queries), identifiers(ids)))


def _check_same_order(labels: ListColumns, scored: ListColumns) -> None:
    """Rows paired by position must agree in the columns that both files have."""
    if labels.queries is not None and scored.queries is not None:
        expected, found = _spelled(labels.queries), _spelled(scored.queries)
        if (row := first_true(pc.not_equal(expected, found))) is not None:
            raise scored.queries.error(
                row,
                f"the query is {quoted(found[row].as_py())}, but {labels.table.name} has "
                f"{quoted(expected[row].as_py())} in that row. Put the rows in the same order, or "
                "name a column "
                "of candidate ids with --doc-col.",
            )
    for column in labels.table.others([labels.values, labels.queries]):
        counterpart = scored.table.get(column.header or str(column.position))
        if counterpart is None or counterpart in (scored.values, scored.queries) or looks_numeric(column):
            continue
        if is_text(column.array.type) and is_text(counterpart.array.type):
            expected, found = (trimmed(each.array.cast(pa.large_string())) for each in (column, counterpart))
            row = first_true(pc.not_equal(expected, found))
            if row is not None and expected.sort().equals(found.sort()):
                raise counterpart.error(
                    row,
                    f"this column has the values of {labels.table.name} in another order, so rows cannot be "
                    "paired by position. If it tells the candidates apart, pass "
                    f"--doc-col {counterpart.position}.",
                )


def _note_sorted(scored: ListColumns, queries: Ints, truth: str) -> None:
    values = numbers(scored.values, infinite=True)
    if only_rises(values if scored.is_rank else -values, queries):
        scored.table.log.assume(
            msg(
                "{source} is sorted best first, but was paired with {truth} by position.",
                source=scored.table.name,
                truth=truth,
            ),
            msg(
                "If {truth} lists the candidates in another order, the scores are wrong: name its column of "
                "candidate ids with --doc-col.",
                truth=truth,
            ),
            "warning",
            of_all_rows=True,
        )
