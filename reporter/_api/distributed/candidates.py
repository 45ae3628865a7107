"""Candidate lists on Dask."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from reporter._api.distributed import is_dask, scoring
from reporter._api.distributed.annotations import annotated
from reporter._api.distributed.arguments import (
    aligned,
    as_table,
    inputs_of,
    metadata_in,
    only_column,
    partitioned,
    split_keyed,
)
from reporter._api.distributed.files import for_workers, opened
from reporter._api.distributed.pairing import PREDICTIONS, TRUTH, beside, paired, skeleton
from reporter._api.distributed.queries import Census, QueryColumn, balanced, in_memory, with_remote_texts
from reporter._api.distributed.routing import Partitioned, measured, recut, sent, spread
from reporter._api.distributed.scoring import Tables
from reporter._api.distributed.tasks import task
from reporter._api.results import RankingResult
from reporter._core.arrays import contiguous
from reporter._core.context import Annotations
from reporter._core.evaluation import ID
from reporter._readers import names
from reporter._readers.cells.prose import holds_sentences
from reporter._readers.cells.values import is_list
from reporter._readers.column import Column
from reporter._readers.join.annotations import annotations_of, keyed_annotations
from reporter._readers.join.file_annotations import side_annotations
from reporter._readers.log import Log
from reporter._readers.options import FileOptions, Job
from reporter._readers.table import Table
from reporter._tasks.ranking.read.list_columns import ListColumns, both_sides, labels_side, scores_side
from reporter._tasks.ranking.read.list_files import lists_from_tables
from reporter._tasks.ranking.read.list_joining import scored_rows
from reporter._tasks.ranking.read.lists import grouped, lists_input
from reporter._tasks.ranking.read.roles import QUERY_KEY, ColumnFlags
from reporter._tasks.ranking.score.evaluate import finished, score_candidates
from reporter._tasks.ranking.score.evaluation import CandidatesEvaluation
from reporter._tasks.ranking.score.settings import RankingSettings


def from_collections(
    y_true: Any,
    y_score: Any,
    settings: RankingSettings,
    *,
    queries: Any,
    group_size: int | None,
    name: str | None,
    preset: str | None,
    texts: Any,
    metadata: Any,
    ids: Any,
) -> RankingResult:
    log = Log()
    positional, per_query = split_keyed(texts=texts, metadata=metadata)
    scored = [partitioned(*each, log, _lists_table) for each in ((y_true, "y_true"), (y_score, "y_score"))]
    inputs = measured(*scored, *inputs_of(log, {}, queries=queries, ids=ids, **positional))
    given = {"ids": ids, "texts": texts, "metadata": metadata}
    for key, values in given.items():
        if any(each.name.startswith(key) and len(each) != len(inputs[0]) for each in inputs):
            per_query[key] = values
    data = aligned([each for each in inputs if not each.name.startswith(tuple(per_query))])

    head = data.head(Log())
    grades = only_column(head["y_true"])
    is_flat = not is_list(grades.array.type)
    if is_flat:
        column = only_column(head["queries"]) if "queries" in head else None
        data = _in_whole_queries(data, grades, column, "queries", 0, group_size)
    parts = scoring.scored_pieces(data, partial(_score_arguments, settings, group_size))
    whole = _with_per_query(_joined(parts, ids_optional=is_flat), per_query, log)
    return RankingResult(scoring.named(finished(whole), log, name, preset))


def from_files(job: Job, flags: ColumnFlags, settings: RankingSettings, size: int | None) -> RankingResult:
    log, options = Log(), job.files
    data = opened(job.truth, TRUTH, TRUTH, options, log, known=flags.headers)
    head = data.head(log)[TRUTH]
    one_table = job.predictions is None
    labels = both_sides(head, flags, size)[0] if one_table else labels_side(head, flags, size)
    is_flat = labels.table is head
    if is_flat and labels.queries is not None and flags.query is None:
        # In a few rows, a column may repeat by chance or fail to.
        flags = replace(
            flags, query=labels.queries.header or (str(labels.queries.position) if one_table else None)
        )
    if job.predictions is not None:
        other = opened(job.predictions, PREDICTIONS, PREDICTIONS, options, log, known=flags.headers)
        if is_flat:
            data, options = _joined_rows(data, other, labels, flags, options, size)
        else:
            by_query = replace(options, id_col=options.id_col if options.id_col == "none" else None)
            data, _ = paired(spread(data), other, by_query, flags.query_key, log)
    elif is_flat:
        index = 0 if labels.queries is None else head.columns.index(labels.queries)
        data = _in_whole_queries(data, labels.values, labels.queries, TRUTH, index, size)
    else:
        data = spread(data)
    parts = scoring.scored_pieces(data, partial(_score_files, settings, for_workers(options), flags, size))
    whole = _joined(parts, ids_optional=True)
    if not is_flat and not whole.has_ids and labels.queries and not holds_sentences(labels.queries.array):
        whole = whole.with_columns({ID: np.arange(1, len(whole) + 1)})
    keys = contiguous(whole.items[ID]) if whole.has_ids else None
    given = side_annotations(options, log, len(whole), keys, flags.query_key, keyed_only=whole.has_ids)
    return RankingResult(scoring.named(finished(annotated(whole, given)), log, job.name, job.preset))


def _lists_table(values: Any, name: str, log: Log) -> Table:
    is_matrix = isinstance(values, pd.DataFrame) and values.shape[1] > 1
    return as_table(values.to_numpy() if is_matrix else values, name, log)


def _in_whole_queries(
    data: Partitioned, grades: Column, queries: Column | None, table: str, index: int, size: int | None
) -> Partitioned:
    """`grades` and `queries` are the first rows; `table` and `index` say where the queries are in a piece."""
    if size is None and queries is not None:
        census = Census.of(data, QueryColumn(table, index, holds_sentences(queries.array)))
        return census.grouped(*balanced(census.rows, data.width))
    if isinstance(size, bool) or not isinstance(size, Integral) or size < 1 or len(data) % size:
        grouped(grades.holding(pa.nulls(len(data))), None, size)  # says what is wrong
    assert size is not None and data.lengths is not None
    ends = (
        np.cumsum(data.lengths)
        if data.width == len(data.pieces)
        else np.linspace(0, len(data), data.width + 1)
    )
    return recut(data, np.diff(np.union1d([0], ends.astype(np.int64) // size * size)).tolist())


def _joined_rows(
    truth: Partitioned,
    other: Partitioned,
    labels: ListColumns,
    flags: ColumnFlags,
    options: FileOptions,
    size: int | None,
) -> tuple[Partitioned, FileOptions]:
    """Whole queries with their rows of scores, and the options that join them again on the workers."""
    scored = scores_side(other.head(Log())[PREDICTIONS], flags, size)
    truth, all_labels = _keys_only(truth, labels, scored.table, options)
    other, all_scored = _keys_only(other, scored, labels.table, options, scored.ids and scored.values)
    all_scored = replace(all_scored, table=replace(all_scored.table, log=labels.table.log))
    rows = scored_rows(all_labels, all_scored, options.id_col)
    queries = all_labels.queries or (all_scored.queries and all_scored.queries.take(rows))
    owners = grouped(all_labels.values, queries, size).owners
    targets, count = balanced(np.bincount(owners), max(truth.width, other.width))
    other_targets = np.full(len(other), -1)
    other_targets[rows] = targets[owners]
    sides = sent(truth, targets[owners], count), sent(other, other_targets, count)
    pieces = [task(beside, *pair) for pair in zip(*(side.pieces for side in sides), strict=True)]
    in_step = np.array_equal(rows, np.arange(len(other)))
    return Partitioned(truth.name, pieces), replace(options, id_col="none") if in_step else options


def _keys_only(
    data: Partitioned, side: ListColumns, other: Table, options: FileOptions, values: Column | None = None
) -> tuple[Partitioned, ListColumns]:
    """The whole side, with only the columns that the join looks at."""
    head, place = side.table, side.table.columns.index
    named = side.queries is not None and not holds_sentences(side.queries.array)
    ids = [side.ids, head.get(options.id_col or "none"), *head.matches(names.ID)]
    exact = {place(each) for each in (*ids, values, side.queries if named else None) if each in head.columns}
    twins = [each for each in head.others([side.values]) if other.get(each.header or str(each.position))]
    wanted = sorted(exact | {place(each) for each in (*twins, side.queries) if each is not None})
    data, table = skeleton(data, head, wanted, exact)
    queries, candidates = (
        None if each is None else table.columns[place(each)] for each in (side.queries, side.ids)
    )
    return data, ListColumns(table, table.columns[place(side.values)], queries, candidates, side.is_rank)


def _score_arguments(settings: RankingSettings, size: int | None, tables: Tables) -> CandidatesEvaluation:
    grades, scores = (only_column(tables[name]) for name in ("y_true", "y_score"))
    queries, ids = (only_column(tables[name]) if name in tables else None for name in ("queries", "ids"))
    texts, metadata = tables.get("texts"), metadata_in(tables)
    data = lists_input(
        grades, scores, grades.log, queries=queries, group_size=size, texts=texts, metadata=metadata, ids=ids
    )
    return score_candidates(data.candidates, settings, data.annotations)


def _score_files(
    settings: RankingSettings, options: FileOptions, flags: ColumnFlags, size: int | None, tables: Tables
) -> CandidatesEvaluation:
    data = lists_from_tables(tables[TRUTH], tables.get(PREDICTIONS), options, flags, size)
    return score_candidates(data.candidates, settings, data.annotations)


def _joined(parts: list[scoring.Scored], *, ids_optional: bool) -> CandidatesEvaluation:
    whole = scoring.joined(parts, ids_optional=ids_optional)
    assert isinstance(whole, CandidatesEvaluation)
    return whole


def _with_per_query(whole: CandidatesEvaluation, given: Mapping[str, Any], log: Log) -> CandidatesEvaluation:
    """Ids, texts and metadata that have one value per query: by id if they are labelled, else by position."""
    items = Column(pa.nulls(len(whole)), "the list of queries", log)
    if "ids" in given:
        whole = whole.annotated(annotations_of(items, ids=in_memory(given["ids"])))
    keys = contiguous(whole.items[ID]) if whole.has_ids else pa.array(np.arange(len(whole)))
    for name in ("metadata", "texts"):
        if name == "texts" and is_dask(given.get(name)):
            return with_remote_texts(whole, given[name], log)
        values = in_memory(given.get(name))
        parts = list(values.values()) if isinstance(values, Mapping) and name == "metadata" else [values]
        kinds = (Mapping, pd.Series, pd.DataFrame) if whole.has_ids else (Mapping,)
        found: Annotations = (
            keyed_annotations(keys, log, role=QUERY_KEY, **{name: values})
            if all(isinstance(part, kinds) for part in parts)
            else annotations_of(items, **{name: values})
        )
        whole = annotated(whole, found)
    return whole
