"""Candidate lists from columns: which rows form a query, and what belongs to the query or the candidate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from reporter._core.arrays import Ints, owners
from reporter._core.context import Annotations
from reporter._core.errors import InputError
from reporter._core.wording import counted
from reporter._readers.cells.ids import identifiers, unique_identifiers
from reporter._readers.cells.numbers import numbers
from reporter._readers.cells.values import first_true, is_list
from reporter._readers.column import Column, check_same_length
from reporter._readers.join.annotations import (
    item_texts,
    keyed_annotations,
    metadata_arrays,
    metadata_sources,
)
from reporter._readers.log import Log
from reporter._readers.tables.memory import check_indexes, column_of, columns_of, is_frame, table_of
from reporter._tasks.ranking.read import roles
from reporter._tasks.ranking.read.queries import (
    first_change,
    first_rows,
    numbered,
    query_metadata,
    row_place,
    unrolled,
)
from reporter._tasks.ranking.score.inputs import Candidates


@dataclass(frozen=True)
class ListsInput:
    candidates: Candidates
    annotations: Annotations  # one value per query


@dataclass(frozen=True)
class Groups:
    owners: Ints  # each row's query, numbered in order of first appearance
    keys: pa.Array | None = None  # the queries' ids
    per_query_only: bool = False  # the rows of the candidates are not at hand

    @property
    def count(self) -> int:
        return int(self.owners.max()) + 1


def grouped(rows: Column, queries: Column | None, size: int | None) -> Groups:
    if size is None:
        if queries is None:
            raise InputError(
                f"Cannot tell which rows of {rows.source} belong to one query. Pass queries (--query-col), "
                "or group_size (--group-size) if every query has the same number of consecutive rows."
            )
        keys, codes = numbered(queries)
        return Groups(codes, keys)
    checked_size(size, rows.source, len(rows))
    groups = np.arange(len(rows)) // size
    if queries is None:
        return Groups(groups)
    ids = identifiers(queries)
    if (row := first_change(ids, groups)) is not None:
        raise queries.error(
            row,
            f"the query changes inside a group of {size}. Check group_size (--group-size), or leave it out.",
        )
    keys = ids.take(first_rows(groups))
    return Groups(groups, keys if len(keys.unique()) == len(keys) else None)


def checked_size(size: int, source: str, rows: int) -> int:
    if isinstance(size, bool) or not isinstance(size, Integral) or size < 1:
        raise InputError(f"group_size (--group-size) must be a whole number from 1; got {size!r}.")
    if rows % size:
        raise InputError(
            f"{source} has {counted(rows, 'row')}, which do not divide into groups of {size} "
            f"({rows % size} left over). Check group_size (--group-size), and that no row is missing."
        )
    return size


def split_texts(columns: Sequence[Column], groups: Groups) -> tuple[pa.Array | None, pa.Array | None]:
    """The queries' texts, from the columns that never change within one; and the candidates'."""
    varying = [column for column in columns if first_change(item_texts([column]), groups.owners) is not None]
    constant = [column.take(first_rows(groups.owners)) for column in columns if column not in varying]
    return item_texts(constant) if constant else None, item_texts(varying) if varying else None


def candidate_ids(column: Column | None) -> pa.Array | None:
    return None if column is None else identifiers(column).cast(pa.large_string())


def lists_input(
    y_true: Any,
    y_score: Any,
    log: Log,
    *,
    queries: Any,
    group_size: int | None,
    texts: Any,
    metadata: Any,
    ids: Any,
    clusters: Any = None,
) -> ListsInput:
    """The labels and scores may be flat sequences, or matrices and lists of lists with a row per query."""
    check_indexes(
        y_true=y_true,
        y_score=y_score,
        queries=queries,
        ids=ids,
        texts=texts,
        metadata=metadata,
        clusters=clusters,
    )
    y_score = _in_order_of(y_true, y_score)
    grades, scores = (
        column_of(as_matrix(values), name, log) for name, values in (("y_true", y_true), ("y_score", y_score))
    )
    check_same_length(grades, scores)
    query_column = None if queries is None else column_of(queries, "queries", log)
    if query_column is not None:
        check_same_length(grades, query_column)
    if is_list(grades.array.type):
        grades, scores, groups = _by_row(grades, scores, query_column, group_size)
    elif is_list(scores.array.type):
        raise InputError(
            "y_score has several values per row but y_true has one. Give both one value per candidate, such "
            "as y_score[:, 1] for the probability of “relevant”, or both one list per query."
        )
    else:
        groups = grouped(grades, query_column, group_size)

    id_column = None if ids is None else _flat(column_of(ids, "ids", log))
    if id_column is not None and groups.keys is None and len(id_column) == groups.count:
        groups, id_column = Groups(groups.owners, unique_identifiers(id_column)), None
    if id_column is not None:
        check_same_length(grades, id_column)
    query_texts, candidate_texts = _texts(texts, groups, log)
    candidates = Candidates(
        groups.owners,
        numbers(grades, booleans=True),
        numbers(scores, infinite=True),
        partial(row_place, id_column or grades),
        candidate_ids(id_column),
        candidate_texts,
    )
    columns: dict[str, pa.Array] = {}
    for source in metadata_sources(metadata, clusters, log):
        columns |= _metadata(source, groups, log)
    return ListsInput(candidates, Annotations(groups.keys, query_texts, columns))


def per_query_annotations(
    count: int, ids: pa.Array | None, given: Mapping[str, Any], log: Log
) -> Annotations:
    """Read ids, texts, metadata and clusters that are known to have no row per candidate."""
    if given.get("ids") is not None:
        column = column_of(given["ids"], "ids", log)
        check_same_length(Column(pa.nulls(count), "the list of queries", log), column)
        ids = unique_identifiers(column)
    groups = Groups(np.arange(count), ids, per_query_only=True)
    columns: dict[str, pa.Array] = {}
    for source in metadata_sources(given.get("metadata"), given.get("clusters"), log):
        columns |= _metadata(source, groups, log)
    return Annotations(ids, _texts(given.get("texts"), groups, log)[0], columns)


def unrolled_pair(grades: Column, scores: Column) -> tuple[Column, Column, Ints]:
    """Flat grades and scores, and each query's length, from a list of each per query."""
    if not is_list(scores.array.type):
        raise scores.error(
            0, f"this is one value, where {grades.name} has a list. Give a score per candidate."
        )
    (flat_grades, lengths), (flat_scores, found) = unrolled(grades), unrolled(scores)
    if (row := first_true(lengths != found)) is not None:
        raise scores.error(
            row,
            f"{counted(int(found[row]), 'score')} for {counted(int(lengths[row]), 'label')}. Give "
            "one per candidate.",
        )
    if (row := first_true(lengths == 0)) is not None:
        raise grades.error(row, "the list is empty. Give every query at least one candidate.")
    return flat_grades, flat_scores, lengths


def _by_row(
    grades: Column, scores: Column, queries: Column | None, size: int | None
) -> tuple[Column, Column, Groups]:
    flat_grades, flat_scores, lengths = unrolled_pair(grades, scores)
    if size is not None and (row := first_true(lengths != size)) is not None:
        raise grades.error(
            row, f"this list has {lengths[row]} candidates but group_size is {size}. Leave it out."
        )
    return (
        flat_grades,
        flat_scores,
        Groups(owners(lengths), None if queries is None else unique_identifiers(queries)),
    )


def _in_order_of(y_true: Any, y_score: Any) -> Any:
    """Frames with a column per candidate are matched by header, if they have any in common."""
    if not (isinstance(y_true, pd.DataFrame) and isinstance(y_score, pd.DataFrame)):
        return y_score
    ours, theirs = list(y_true.columns), list(y_score.columns)
    shared = set(ours) & set(theirs)
    if all(a == b or not {a, b} & shared for a, b in zip(ours, theirs, strict=False)):
        return y_score
    if not len(shared) == len(ours) == len(theirs):
        raise InputError(
            "y_true and y_score share some headers, but in different columns. Give both the same headers, "
            "or pass y_score.to_numpy() to pair the columns by position."
        )
    return y_score[ours]


def as_matrix(values: Any) -> Any:
    return values.to_numpy() if isinstance(values, pd.DataFrame) and values.shape[1] > 1 else values


def _flat(column: Column) -> Column:
    return unrolled(column)[0] if is_list(column.array.type) else column


def _keys(groups: Groups) -> pa.Array:
    return pa.array(np.arange(groups.count)) if groups.keys is None else groups.keys


def _is_indexed(values: Any, groups: Groups) -> bool:
    """A Series or frame with a row per named query goes by id, since their order is not the user's."""
    labelled = isinstance(values, pd.Series) or is_frame(values)
    return (
        labelled and groups.keys is not None and (groups.per_query_only or len(values) != len(groups.owners))
    )


def _texts(texts: Any, groups: Groups, log: Log) -> tuple[pa.Array | None, pa.Array | None]:
    if texts is None:
        return None, None
    if isinstance(texts, Mapping) or _is_indexed(texts, groups):
        return keyed_annotations(_keys(groups), log, texts=texts, role=roles.QUERY_KEY).texts, None
    columns = columns_of(texts, "texts", log)
    if not groups.per_query_only and len(flat := _flat(columns[0])) == len(groups.owners) != len(columns[0]):
        return None, item_texts([flat])
    if _is_per_row(columns[0], groups):
        return split_texts(columns, groups)
    return item_texts(columns), None


def _metadata(metadata: Any, groups: Groups, log: Log) -> Mapping[str, pa.Array]:
    keyed = isinstance(metadata, Mapping) and all(
        isinstance(part, Mapping) or _is_indexed(part, groups) for part in metadata.values()
    )
    if keyed or _is_indexed(metadata, groups):
        return keyed_annotations(_keys(groups), log, metadata=metadata, role=roles.QUERY_KEY).metadata
    columns = list(table_of(metadata, "metadata", log).columns)
    return (
        query_metadata(columns, groups.owners)
        if _is_per_row(columns[0], groups)
        else metadata_arrays(columns)
    )


def _is_per_row(column: Column, groups: Groups) -> bool:
    rows = len(groups.owners)
    if groups.per_query_only:
        check_same_length(Column(pa.nulls(rows), "the list of queries", column.log), column)
        return False
    if len(column) not in (rows, groups.count):
        raise InputError(
            f"{column.source} has {counted(len(column), 'value')}, but there are "
            f"{counted(rows, 'candidate')} in "
            f"{counted(groups.count, 'query')}. Give one per candidate or per query, or a dict "
            "keyed by query."
        )
    return len(column) == rows
