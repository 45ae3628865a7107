"""Candidate lists from one file of labels and scores, or from a file of each."""

from dataclasses import replace
from functools import partial

import numpy as np

from reporter._core.arrays import Ints, matrix_column
from reporter._core.context import Annotations
from reporter._core.prose import holds_sentences
from reporter._messages import msg
from reporter._readers.cells.numbers import looks_numeric, numbers
from reporter._readers.column import Column, read_as
from reporter._readers.formats import parse_table
from reporter._readers.join.file_annotations import side_annotations
from reporter._readers.layouts.dialogues import dialogue_table
from reporter._readers.log import Log
from reporter._readers.options import FileOptions
from reporter._readers.paths import InputPath
from reporter._readers.roles.texts import slice_columns
from reporter._readers.source.files import File, read_file
from reporter._readers.table import Table
from reporter._tasks.ranking.read import roles
from reporter._tasks.ranking.read.list_columns import ListColumns, both_sides, labels_side, scores_side
from reporter._tasks.ranking.read.list_joining import scored_rows
from reporter._tasks.ranking.read.lists import ListsInput, candidate_ids, grouped, split_texts
from reporter._tasks.ranking.read.queries import query_metadata, row_place
from reporter._tasks.ranking.read.roles import ColumnFlags
from reporter._tasks.ranking.read.score_column import check_score_column
from reporter._tasks.ranking.score.inputs import Candidates


def read_lists(
    truth: InputPath,
    predictions: InputPath | None,
    options: FileOptions,
    flags: ColumnFlags,
    group_size: int | None,
    log: Log,
) -> ListsInput:
    file = read_file(truth, "truth", options, log)
    dialogues = None if predictions is None else _dialogues(file, options, flags)
    table = dialogues or list_table(file, options, flags)
    other = None
    if predictions is not None:
        other = list_table(read_file(predictions, "predictions", options, log), options, flags)
    return lists_from_tables(table, other, options, flags, group_size, dialogues=dialogues is not None)


def list_table(file: File, options: FileOptions, flags: ColumnFlags) -> Table:
    return roles.without_column_numbers(parse_table(file, options, headers=flags.headers), flags)


def lists_from_tables(
    table: Table,
    other: Table | None,
    options: FileOptions,
    flags: ColumnFlags,
    group_size: int | None,
    *,
    dialogues: bool = False,
) -> ListsInput:
    log = table.log
    if other is None:
        labels, scored = both_sides(table, flags, group_size)
        rows: Ints = np.arange(len(labels.table))
    else:
        if group_size is None and flags == ColumnFlags() and _are_matrices(table, other):
            table, other = _as_lists(table), _as_lists(other)
        labels, scored = labels_side(table, flags, group_size), scores_side(other, flags, group_size)
        rows = scored_rows(labels, scored, options.id_col)
    roles.check_flags_found(flags, labels.table, scored.table)
    read_as("truth", labels.values)
    read_as("ranks" if scored.is_rank else "scores", scored.values)
    read_as("queries", labels.queries, scored.queries)
    read_as("documents", labels.ids, scored.ids)
    grades = numbers(labels.values, booleans=True)
    if flags.score is None and flags.rank is None:
        along = np.zeros(len(scored.table))
        along[rows] = grades
        check_score_column(scored.table, [labels.values, scored.queries, scored.ids], lambda: along)

    queries = labels.queries or (scored.queries and scored.queries.take(rows))
    groups = grouped(labels.values, queries, group_size)
    # Sentences that tell the queries apart are still text, which a private report must be able to drop.
    spelled_out = queries is not None and (dialogues or holds_sentences(queries.array))
    query_texts, candidate_texts = split_texts(
        _text_columns(labels, options, queries if spelled_out else None), groups
    )
    named = groups.keys is not None and not spelled_out
    side = side_annotations(options, log, groups.count, groups.keys, flags.query_key, keyed_only=named)
    metadata = query_metadata(slice_columns(labels.table, options, side.metadata), groups.owners)
    annotations = Annotations(
        groups.keys if named else None,
        query_texts if side.texts is None else side.texts,
        {**side.metadata, **metadata},
    )

    # ties="order" means the order of the file of scores.
    order = np.argsort(rows, kind="stable")
    values = numbers(scored.values, infinite=True)[rows[order]]
    ids = candidate_ids(labels.ids or (scored.ids and scored.ids.take(rows)))
    candidates = Candidates(
        groups.owners[order],
        grades[order],
        -values if scored.is_rank else values,
        partial(row_place, labels.values.take(order)),
        None if ids is None else ids.take(order),
        None if candidate_texts is None else candidate_texts.take(order),
    )
    return ListsInput(candidates, annotations)


def _are_matrices(labels: Table, scores: Table) -> bool:
    """Two grids of numbers of one shape, the first of 0 and 1, have a row per query."""
    if labels.has_header or scores.has_header or not 1 < len(labels.columns) == len(scores.columns):
        return False
    if not all(map(looks_numeric, (*labels.columns, *scores.columns))):
        return False
    return all(np.isin(numbers(column), (0, 1)).all() for column in labels.columns)


def _as_lists(table: Table) -> Table:
    matrix = np.column_stack([numbers(column, infinite=True) for column in table.columns])
    table.log.assume(
        msg("{source} was read as a matrix.", source=table.name),
        msg("Each row is a query and each column a candidate."),
    )
    return replace(
        table, columns=(replace(table.columns[0], cells=matrix_column(matrix), position=None, untyped=False),)
    )


def _text_columns(labels: ListColumns, options: FileOptions, queries: Column | None) -> list[Column]:
    table, taken = labels.table, [labels.values, labels.queries, labels.ids]
    chosen = [table.pick(name, "--text-col") for name in options.text_col]
    if not chosen:
        chosen = [
            *table.matches(roles.QUERY_TEXT, taken)[:1],
            *table.matches(roles.CANDIDATE_TEXT, taken)[:1],
        ]
    return chosen if queries is None or queries in chosen else [queries, *chosen]


def _dialogues(file: File, options: FileOptions, flags: ColumnFlags) -> Table | None:
    if options.text_col or flags.query or flags.document or flags.grade not in (None, "1"):
        return None
    table = dialogue_table(file)
    if table is not None and flags.grade is None:
        file.log.assume(
            msg("{source} was read as dialogues.", source=file.name),
            msg("Each line is a label, the turns and a reply."),
        )
    return table
