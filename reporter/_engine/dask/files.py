"""Evaluate a command's files, of which some are folders or globs of parts."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from reporter._core.evaluation import Evaluation
from reporter._engine.dask.annotations import with_side_files
from reporter._engine.dask.parts import for_workers, parts_source
from reporter._engine.dask.paths import is_parts
from reporter._engine.dask.pieces import Piece
from reporter._engine.dask.queries import (
    in_order_of,
    in_whole_queries,
    matched_queries,
    paired_by_task,
    probes_for,
)
from reporter._engine.dask.rows import Pairing, paired_rows
from reporter._engine.dask.scoring import Work, score_pieces
from reporter._engine.dask.survey import Source, first_pass, heads_of, with_heads
from reporter._readers.formats import Content, read_table
from reporter._readers.join.pairing import contents
from reporter._readers.log import Log
from reporter._readers.options import FileOptions, Job
from reporter._readers.table import Table
from reporter._tasks.query_task import AnyQueryTask, QueryTask
from reporter._tasks.task import PREDICTIONS, TRUTH, AnyRowTask, AnyTask, RowTask


def evaluate_parts(task: AnyTask, job: Job, options: Any, log: Log) -> Evaluation[Any]:
    """A single file is read on the client, so it may have any format."""
    if isinstance(task, RowTask):
        return _by_row(task, job, options, log)
    assert isinstance(task, QueryTask)
    return _by_query(task, job, options, log)


def _by_row(task: AnyRowTask, job: Job, options: Any, log: Log) -> Evaluation[Any]:
    form, files = task.row_files(options), job.files
    if job.predictions is None:
        wanted = {TRUTH: (job.truth, "truth and predictions", Content.COLUMNS)}
    else:
        true_content, content = contents(files, form.content)
        wanted = {
            TRUTH: (job.truth, TRUTH, true_content),
            PREDICTIONS: (job.predictions, PREDICTIONS, content),
        }
    for number, path in enumerate(job.further_truth):
        wanted[f"{TRUTH} {number}"] = path, TRUTH, form.further_content(job)
    tables = {
        key: read_table(path, role, files, log, content)
        for key, (path, role, content) in wanted.items()
        if not is_parts(path.path)
    }
    sources = with_heads(
        {
            key: Source.local(Piece({key: tables[key]}))
            if key in tables
            else parts_source(path, key, role, files)
            for key, (path, role, _) in wanted.items()
        }
    )
    if TRUTH in tables and PREDICTIONS in sources:
        items = task.true_items(tables[TRUTH], heads_of(sources)[PREDICTIONS], files)
        if items is not tables[TRUTH]:
            sources |= with_heads({TRUTH: Source.local(Piece({TRUTH: items}))})
    data, pairing = paired_rows(
        sources, for_workers(files), form.id_role, log, missing_allowed=form.missing_allowed
    )
    work = Work(task, options, partial(_read_pair, task, pairing, options))
    return with_side_files(*score_pieces(work, data.name, data.pieces, log), files, form.id_role, log)


def _by_query(task: AnyQueryTask, job: Job, options: Any, log: Log) -> Evaluation[Any]:
    files = for_workers(job.files)
    predictions = job.predictions or (job.truth if task.keyed_arguments else None)
    paths = {TRUTH: job.truth} | ({} if predictions is None else {PREDICTIONS: predictions})
    sources = {
        key: parts_source(path, key, key, files, task.known_headers(options, files))
        if is_parts(path.path)
        else Source.local(Piece({key: task.file_table(job, key, options, log)}))
        for key, path in paths.items()
    }
    sources = with_heads(sources)
    grouping, order = task.grouping(heads_of(sources), options, files), None
    if predictions is not None and not grouping.queries and grouping.join is None:
        # Each row is a whole query, so --id-col is about something else.
        by_query = replace(files, id_col="none" if files.id_col == "none" else None)
        pieces = paired_rows(sources, by_query, grouping.id_role, log)[0].pieces
    else:
        inputs = first_pass(sources, probes_for(grouping), log)
        if grouping.join is not None:
            pieces, in_step = paired_by_task(inputs, grouping, log)
            files = replace(files, id_col="none") if in_step else files
        elif predictions is not None:
            pieces, order = matched_queries(inputs, grouping, log)
        else:
            pieces = in_whole_queries(inputs[TRUTH], inputs, grouping)
    work = Work(task, options, partial(_read_tables, task, files, grouping.options))
    whole, _ = score_pieces(work, sources[TRUTH].name, pieces, log, grouping.repeated_ids)
    whole = whole if order is None else in_order_of(order, whole)
    return with_side_files(whole, len(whole), job.files, grouping.id_role, log, keyed_only=whole.has_ids)


def _read_pair(task: AnyRowTask, pairing: Pairing, options: Any, tables: Mapping[str, Table], _: Log) -> Any:
    return task.read_pair(pairing.pair(tables), pairing.further(tables), options)


def _read_tables(
    task: AnyQueryTask, files: FileOptions, options: Any, tables: Mapping[str, Table], _: Log
) -> Any:
    return task.read_tables(tables[TRUTH], tables.get(PREDICTIONS), files, options)
