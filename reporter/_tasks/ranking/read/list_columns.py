"""Which columns of a candidates file hold the labels, the scores, the queries and the candidates."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from reporter._core.arrays import owners
from reporter._core.prose import holds_sentences
from reporter._messages import msg
from reporter._readers.cells.ids import pair_ids
from reporter._readers.cells.matrices import holds_fractions
from reporter._readers.cells.numbers import looks_numeric, numbers
from reporter._readers.cells.values import is_list
from reporter._readers.column import Column
from reporter._readers.layouts.trec import DOCUMENT_FIELD, Trec, table_layout
from reporter._readers.names import ID, Role
from reporter._readers.roles.id_columns import is_row_index
from reporter._readers.table import Table
from reporter._tasks.ranking.read import roles
from reporter._tasks.ranking.read.lists import unrolled_pair
from reporter._tasks.ranking.read.queries import numbered, unrolled
from reporter._tasks.ranking.read.ranks import holds_ranks
from reporter._tasks.ranking.read.roles import ColumnFlags, find_column
from reporter._tasks.ranking.read.tables import unrolled_table


@dataclass(frozen=True)
class ListColumns:
    table: Table  # a row per candidate
    values: Column  # the grades or the scores
    queries: Column | None
    ids: Column | None
    is_rank: bool = False


def labels_side(table: Table, flags: ColumnFlags, group_size: int | None) -> ListColumns:
    grades = table.find(roles.GRADE, flags.grade) or _unnamed_values(table, flags, Trec.QRELS, roles.GRADE)
    return _with_keys(table, [grades], flags, group_size)[0]


def scores_side(table: Table, flags: ColumnFlags, group_size: int | None) -> ListColumns:
    scores, is_rank = _scores(table, flags, None)
    column = scores or _unnamed_values(table, flags, Trec.RUN, roles.SCORE)
    side = _with_keys(table, [column], flags, group_size)[0]
    if scores is None and side.queries is not None and side.ids is not None and _layout(table) is None:
        is_rank = holds_ranks(side.values, numbers(side.values, infinite=True), numbered(side.queries)[1])
    return replace(side, is_rank=is_rank)


def both_sides(table: Table, flags: ColumnFlags, group_size: int | None) -> tuple[ListColumns, ListColumns]:
    grades = table.find(roles.GRADE, flags.grade)
    scores, is_rank = _scores(table, flags, grades)
    if not table.has_header and (grades is None or scores is None):
        grades, scores = _told_by_values(table, flags, grades, scores)
    if grades is None or scores is None:
        raise table.lacks(
            *(role for role, found in ((roles.GRADE, grades), (roles.SCORE, scores)) if found is None)
        )
    if is_list(grades.array.type):
        unrolled_pair(grades, scores)
    labels, scored = _with_keys(table, [grades, scores], flags, group_size)
    return labels, replace(scored, is_rank=is_rank)


def _scores(table: Table, flags: ColumnFlags, grades: Column | None) -> tuple[Column | None, bool]:
    scores = None if flags.rank else table.find(roles.SCORE, flags.score, [grades])
    if scores is not None:
        return scores, False
    ranks = table.find(roles.RANK, flags.rank, [grades])
    return ranks, ranks is not None


def _unnamed_values(table: Table, flags: ColumnFlags, layout: Trec, role: Role) -> Column:
    """The one column that is left, or the one that a layout without a header has."""
    if _layout(table) is layout:
        return table.columns[layout.value]
    if (
        len(table.columns) == 3
        and _leading_keys(table, table.columns[2:])
        and looks_numeric(table.columns[2])
    ):
        return table.columns[2]
    keys = [find_column(table, roles.QUERY, flags.query), find_column(table, roles.DOCUMENT, flags.document)]
    rest = table.others([*keys, *table.matches(ID)])
    numeric = rest if len(rest) == 1 else list(filter(looks_numeric, rest))
    if len(numeric) != 1:
        raise table.lacks(role)
    if len(rest) > 1:
        table.log.assume(
            msg("{column} was read as {role}.", column=numeric[0].name, role=role.noun),
            msg("To use another, pass {flag}.", flag=role.flag),
        )
    return numeric[0]


def _told_by_values(
    table: Table, flags: ColumnFlags, grades: Column | None, scores: Column | None
) -> tuple[Column | None, Column | None]:
    """In a table without a header, scores have fractions and labels are 0 or 1."""
    keys = [table.get(flag) for flag in (flags.query, flags.document) if flag]
    free = {
        column: numbers(column, infinite=True)
        for column in table.others([grades, scores, *keys])
        if looks_numeric(column)
    }
    binary = [column for column, values in free.items() if np.isin(values, (0, 1)).all()]
    fractional = [column for column, values in free.items() if np.any(values != np.trunc(values))]
    if (grades is None and len(binary) != 1) or (scores is None and len(fractional) != 1):
        return grades, scores
    grades, scores = grades or binary[0], scores or fractional[0]
    table.log.assume(
        msg(
            "In {source}, column {labels} was read as the labels and column {scores} as the scores.",
            source=table.name,
            labels=grades.title,
            scores=scores.title,
        ),
        msg("To use others, pass --truth-col and --score-col."),
    )
    return grades, scores


def _with_keys(
    table: Table, values: list[Column], flags: ColumnFlags, group_size: int | None
) -> list[ListColumns]:
    if is_list(values[0].array.type):
        places = [table.columns.index(column) for column in values]
        table = _a_row_per_candidate(table, values[0], flags)
        values = [table.columns[place] for place in places]
    queries = find_column(table, roles.QUERY, flags.query, values)
    ids = find_column(table, roles.DOCUMENT[:1], flags.document, [*values, queries])
    if ids is None and flags.document != roles.NO_COLUMN:
        named = table.matches(roles.DOCUMENT_OTHER, [*values, queries])
        ids = next((column for column in named if not holds_sentences(column.array)), None)
    if _layout(table) is not None:
        queries = queries or table.columns[0]
        ids = table.columns[DOCUMENT_FIELD] if ids is None or ids.position == 2 else ids
    elif ids is None and flags.document != roles.NO_COLUMN and flags.query != roles.NO_COLUMN:
        keys = _leading_keys(table, values)
        if keys and queries in (None, keys[0]):
            queries, ids = keys
            table.log.assume(
                msg(
                    "In {source}, column {queries} was read as the queries and column {ids} as the "
                    "candidates.",
                    source=table.name,
                    queries=queries.title,
                    ids=ids.title,
                ),
                msg("To use others, pass --query-col and --doc-col."),
            )
    if queries is None and group_size is None:
        queries = _repeating_ids(table, [*values, ids])
    return [ListColumns(table, column, queries, ids) for column in values]


def _layout(table: Table) -> Trec | None:
    """Queries repeat, so a first column of distinct numbers is an index and not TREC's."""
    layout = table_layout(table, roles.HEADERS)
    is_run = layout is not None and table.columns[1].array[0].as_py() == "Q0"
    return layout if layout is None or is_run or not is_row_index(table.columns[0]) else None


def _after_index(table: Table) -> tuple[Column, ...]:
    return table.columns[1:] if is_row_index(table.columns[0]) else table.columns


def _leading_keys(table: Table, values: Collection[Column]) -> tuple[Column, Column] | None:
    """Without a header, rows start with a query that repeats and a candidate that does not within it."""
    columns = () if table.has_header else _after_index(table)
    if len(columns) < 3:
        return None
    queries, ids = columns[:2]
    if any(
        key in values or pa.types.is_nested(key.array.type) or holds_fractions(key) for key in (queries, ids)
    ):
        return None
    if holds_sentences(ids.array) or len(queries.array.unique()) == len(table):
        return None
    return (queries, ids) if len(pair_ids(queries.array, ids.array).unique()) == len(table) else None


def _a_row_per_candidate(table: Table, lists: Column, flags: ColumnFlags) -> Table:
    """Unroll a table with a row per query. Queries without a name of their own are numbered."""
    lengths = unrolled(lists)[1]
    if not lengths.all():
        raise lists.error(
            int(lengths.argmin()), "the list is empty. Give every query at least one candidate."
        )
    flat = unrolled_table(table, lists)
    named = find_column(table, (*roles.QUERY, ID), flags.query)
    if named is not None and len(numbered(named)[0]) == len(named):
        return flat
    numbers_from_one = replace(
        flat.columns[0], cells=pa.array(owners(lengths) + 1), header="query_id", position=None
    )
    return replace(flat, columns=(*flat.columns, numbers_from_one))


def _repeating_ids(table: Table, taken: list[Column | None]) -> Column | None:
    """A column "id", or the first of a table without a header, stands for the query if it repeats."""
    possible = table.matches(ID, taken) if table.has_header else _after_index(table)[:1]
    for column in possible:
        if (
            column not in taken
            and not pa.types.is_nested(column.array.type)
            and len(column.array.unique()) < len(column)
        ):
            table.log.assume(
                msg("{column} was read as the queries.", column=column.name),
                msg("To use another, pass {flag}.", flag="--query-col"),
            )
            return column
    return None
