"""Runs and judgments on Dask."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from reporter._api.distributed import is_dask, scoring
from reporter._api.distributed.annotations import annotated
from reporter._api.distributed.arguments import partitioned
from reporter._api.distributed.files import for_workers, opened
from reporter._api.distributed.paths import is_parts
from reporter._api.distributed.pieces import Piece, placed
from reporter._api.distributed.queries import Census, QueryColumn, balanced, in_memory, with_remote_texts
from reporter._api.distributed.routing import Partitioned
from reporter._api.distributed.scoring import Tables
from reporter._api.distributed.tasks import task
from reporter._api.results import RankingResult
from reporter._core.arrays import contiguous
from reporter._core.context import Annotations, Context
from reporter._core.errors import InputError
from reporter._core.evaluation import ID
from reporter._readers.cells.ids import rows_of
from reporter._readers.column import Column
from reporter._readers.join.file_annotations import side_annotations
from reporter._readers.log import Log
from reporter._readers.options import FileOptions, Job
from reporter._readers.paths import InputPath
from reporter._readers.table import Table
from reporter._tasks.ranking.read.ranks import note_ascending
from reporter._tasks.ranking.read.roles import ColumnFlags, check_flags_found
from reporter._tasks.ranking.read.runs import query_annotations, with_own_columns
from reporter._tasks.ranking.read.sides import Side, frame_table, side_of_file, side_of_object, side_of_table
from reporter._tasks.ranking.score.evaluate import finished, score_run
from reporter._tasks.ranking.score.evaluation import RankingEvaluation
from reporter._tasks.ranking.score.inputs import Listing
from reporter._tasks.ranking.score.notes import unjudged_queries
from reporter._tasks.ranking.score.settings import RankingSettings

QRELS, RUN = "qrels", "run"


@dataclass(frozen=True)
class _Input:
    data: Partitioned
    side: Side  # all of it if the client holds it, else its first rows
    flags: ColumnFlags  # for its pieces
    options: FileOptions | None = None  # if its pieces are those of files

    @classmethod
    def local(cls, key: str, name: str, side: Side) -> "_Input":
        listing, log = side.listing, Log()
        cells = {
            "query_id": listing.queries.take(listing.owners),
            "doc_id": listing.documents,
            "relevance" if key == QRELS else "score": pa.array(listing.values),
        }
        entries = range(1, len(listing) + 1)
        columns = tuple(
            Column(each, name, log, header, None, entries, "entry") for header, each in cells.items()
        )
        return cls(Partitioned.local(key, placed(Table(name, columns, log), name)), side, ColumnFlags())

    @classmethod
    def remote(
        cls, key: str, data: Partitioned, flags: ColumnFlags, options: FileOptions | None = None
    ) -> "_Input":
        return cls(data, side_of_table(data.head(Log())[key], flags, key == QRELS), flags, options)

    def census(self, key: str) -> Census:
        queries = None if self.data.is_local else self.side.queries
        return Census.of(self.data, QueryColumn(key, 0 if queries is None else (queries.position or 1) - 1))


def from_collections(
    qrels: Any,
    run: Any,
    settings: RankingSettings,
    *,
    name: str | None,
    preset: str | None,
    texts: Any,
    metadata: Any,
    ids: Any,
) -> RankingResult:
    log = Log()
    if is_dask(texts) and ids is not None:
        raise InputError(
            "texts is on Dask, so it must hold its own query ids. Index it by them, and omit ids."
        )
    whole = _evaluated(_of_object(qrels, QRELS, log), _of_object(run, RUN, log), settings)
    given = query_annotations(
        contiguous(whole.items[ID]),
        log,
        texts=None if is_dask(texts) else in_memory(texts),
        metadata=in_memory(metadata),
        ids=in_memory(ids),
    )
    whole = annotated(whole, given)
    whole = with_remote_texts(whole, texts, log) if is_dask(texts) else whole
    return RankingResult(scoring.named(finished(whole), log, name, preset))


def from_files(job: Job, flags: ColumnFlags, settings: RankingSettings) -> RankingResult:
    log, options = Log(), job.files
    judgments = _of_file(job.truth, QRELS, options, replace(flags, score=None, rank=None), log)
    results = _of_file(job.predictions or job.truth, RUN, options, replace(flags, grade=None), log)
    check_flags_found(flags, judgments.side.table, results.side.table)
    if judgments.side.table is None and options.text_col:
        raise InputError(f"{job.truth.label} has no columns for --text-col. Give the texts with --texts.")
    whole = _evaluated(judgments, results, settings)
    keys = contiguous(whole.items[ID])
    given = side_annotations(options, log, len(keys), keys, flags.query_key, keyed_only=True)
    if judgments.data.is_local:
        given = _own_columns(given, judgments.side, keys, options)
    return RankingResult(scoring.named(finished(annotated(whole, given)), log, job.name, job.preset))


def _of_object(value: Any, key: str, log: Log) -> _Input:
    if is_dask(value):
        data = partitioned(value, key, log, frame_table)
        return _Input.remote(
            key, replace(data, pieces=data.each(lambda piece: Piece({key: piece.first}))), ColumnFlags()
        )
    return _Input.local(key, key, side_of_object(value, key, log, judged=key == QRELS))


def _of_file(path: InputPath, key: str, options: FileOptions, flags: ColumnFlags, log: Log) -> _Input:
    if not is_parts(path.path):
        side = side_of_file(path, options, flags, log, judged=key == QRELS)
        return _Input.local(key, path.label.rpartition("/")[2], side)
    data = opened(path, key, "truth" if key == QRELS else "predictions", options, log, known=flags.headers)
    return _Input.remote(key, data, flags, for_workers(options))


def _evaluated(judgments: _Input, results: _Input, settings: RankingSettings) -> RankingEvaluation:
    judged, listed = judgments.census(QRELS), results.census(RUN)
    partners = rows_of(listed.queries, judged.queries)
    is_judged = partners >= 0
    # The run is the large side, so the pieces follow its order, and the queries that it lacks come last.
    order = np.concatenate([partners[is_judged], np.setdiff1d(np.arange(len(judged.queries)), partners)])
    rows = judged.rows.copy()
    rows[partners[is_judged]] += listed.rows[is_judged]
    in_order, count = balanced(rows[order], max(judged.data.width, listed.data.width))
    targets = in_order[np.argsort(order)]
    run_targets = np.where(is_judged, targets[partners], -1)
    together = zip(
        judged.grouped(targets, count).pieces, listed.grouped(run_targets, count).pieces, strict=True
    )
    data = Partitioned(judgments.data.name, [task(_together, *pieces) for pieces in together])

    reading = (judgments.flags, judgments.options), (results.flags, results.options)
    parts = scoring.scored_pieces(data, partial(_score, settings, *reading))
    with_run = set(run_targets.tolist())
    whole = scoring.joined([replace(part, has_predictions=at in with_run) for at, part in enumerate(parts)])
    notes = whole.context.notes
    if not is_judged.all():
        notes += (unjudged_queries(listed.queries.filter(~is_judged), len(listed.queries)),)
    items = whole.items.take(np.argsort(rows_of(contiguous(whole.items[ID]), judged.queries)))
    return RankingEvaluation(settings, items, Context(notes=notes))


def _together(judgments: Piece, results: Piece | None) -> Piece:
    return judgments if results is None else Piece(judgments.tables | results.tables)


def _score(
    settings: RankingSettings,
    judging: tuple[ColumnFlags, FileOptions | None],
    running: tuple[ColumnFlags, FileOptions | None],
    tables: Tables,
) -> RankingEvaluation:
    judgments = side_of_table(tables[QRELS], judging[0], True)
    qrels = judgments.listing
    run = Listing(qrels.queries[:0], qrels.owners[:0], qrels.documents[:0], qrels.values[:0], qrels.place)
    if RUN in tables:
        run = side_of_table(tables[RUN], running[0], False).listing
        if running[1] is not None and running[0].rank is None:
            note_ascending(run, tables[RUN].name, tables[RUN].log)
    given = Annotations()
    if judging[1] is not None:
        given = _own_columns(given, judgments, qrels.queries, judging[1])
    return score_run(qrels, run, settings, given)


def _own_columns(given: Annotations, side: Side, keys: pa.Array, options: FileOptions) -> Annotations:
    if side.table is None or side.queries is None:
        return given
    return with_own_columns(given, side.table, side.queries, keys, options)
