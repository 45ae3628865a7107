"""Classification on Dask. `witnesses` says how all pieces come to the same settings."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from reporter._api.distributed import scoring
from reporter._api.distributed.annotations import annotated, from_side_files, keyed_by_id
from reporter._api.distributed.arguments import (
    annotations_in,
    inputs_of,
    split_keyed,
    with_rows_paired,
)
from reporter._api.distributed.pairing import TRUTH, Pairing, paired_files
from reporter._api.distributed.pieces import Piece, stacked
from reporter._api.distributed.routing import Partitioned
from reporter._api.distributed.scoring import Tables
from reporter._api.distributed.tasks import gathered, task
from reporter._api.distributed.witnesses import kept_rows, score_rows, telling_rows
from reporter._api.results import ClassificationResult
from reporter._core.arrays import Ints
from reporter._core.context import Annotations
from reporter._core.evaluation import POSITION, Evaluation
from reporter._readers.cells.ids import unique_identifiers
from reporter._readers.column import Column
from reporter._readers.formats import Content
from reporter._readers.log import Log
from reporter._readers.options import Job
from reporter._tasks.classification.options import ClassificationOptions
from reporter._tasks.classification.read.files import classification_from_files, named_columns
from reporter._tasks.classification.read.inputs import classification_input
from reporter._tasks.classification.score.evaluate import evaluate
from reporter._tasks.classification.score.inputs import ClassificationInput

_SCORED = ("y_true", "y_pred", "y_score")
_FAN_IN = 16


class _Reader(Protocol):
    @property
    def options(self) -> ClassificationOptions: ...

    def witnesses(self, piece: Piece) -> Piece: ...

    def read(self, witnesses: Piece, own: Tables | None, log: Log) -> ClassificationInput:
        """The witnesses' rows and then the piece's own, with annotations for the latter alone."""


def from_collections(
    y_true: Any,
    y_pred: Any,
    y_score: Any,
    options: ClassificationOptions,
    *,
    name: str | None,
    preset: str | None,
    texts: Any,
    metadata: Any,
    ids: Any,
) -> ClassificationResult:
    log, reader = Log(), _Arguments(options)
    positional, keyed = split_keyed(texts=texts, metadata=metadata)
    inputs = inputs_of(log, {"y_true": y_true}, y_pred=y_pred, y_score=y_score, ids=ids, **positional)
    whole, _ = with_rows_paired(inputs, lambda data: _evaluated(data, reader, _found(data, reader.witnesses)))
    whole = annotated(whole, keyed_by_id(whole, keyed, log))
    return ClassificationResult(scoring.named(whole, log, name, preset))


def from_files(
    job: Job, options: ClassificationOptions, separator: str | None, log: Log
) -> ClassificationResult:
    data, pairing = paired_files(job, log, Content.VALUES)
    reader = _Files(options, pairing, separator)
    witnesses = _found(data, reader.witnesses)
    if not job.files.score_col and reader.read(witnesses, None, Log()).scores is not None:
        # Which columns are scores depends on the classes, so their extremes could not be sought before.
        extremes = _found(data, partial(reader.score_witnesses, witnesses))
        witnesses = _with(witnesses, extremes.tables)
    whole, rows = _evaluated(data, reader, witnesses)
    whole = annotated(whole, from_side_files(whole, rows, job.files, log))
    return ClassificationResult(scoring.named(whole, log, job.name, job.preset))


@dataclass(frozen=True)
class _Arguments:
    options: ClassificationOptions

    def witnesses(self, piece: Piece) -> Piece:
        scored = Piece({name: table for name, table in piece.tables.items() if name in _SCORED})
        tables = scored.opened(Log())
        return scored.take(telling_rows(*self._columns(tables), (), self.options.ignore))

    def read(self, witnesses: Piece, own: Tables | None, log: Log) -> ClassificationInput:
        annotations = Annotations() if own is None else annotations_in(own, own["y_true"].columns[0])
        return classification_input(*self._columns(_with(witnesses, own).opened(log)), annotations)

    def _columns(self, tables: Tables) -> tuple[tuple[Column, ...], tuple[Column, ...], tuple[Column, ...]]:
        truth, prediction, scores = (tables[name].columns if name in tables else () for name in _SCORED)
        return truth, prediction, scores


@dataclass(frozen=True)
class _Files:
    options: ClassificationOptions
    pairing: Pairing
    separator: str | None

    def witnesses(self, piece: Piece) -> Piece:
        pair = self.pairing.pair(piece.opened(Log()))
        truth, prediction, scores, used = named_columns(pair, self.separator)
        spare = [] if scores else pair.predictions.others([pair.prediction_ids, *used])
        return piece.take(telling_rows(truth, prediction, scores, spare, self.options.ignore))

    def score_witnesses(self, witnesses: Piece, piece: Piece) -> Piece:
        data = self.read(witnesses, piece.opened(Log()), Log())
        assert data.scores is not None
        kept = kept_rows(data.truth, self.options.ignore)[len(witnesses) :]
        return piece.take(np.unique(np.append(score_rows(data.scores[len(witnesses) :], kept), 0)))

    def read(self, witnesses: Piece, own: Tables | None, log: Log) -> ClassificationInput:
        tables, index = _with(witnesses, own).opened(log), self.pairing.truth_id
        count, ids = len(tables[TRUTH]), None
        if index is not None:
            # A witness may be one of the piece's own rows, and is no duplicate of it.
            columns = list(tables[TRUTH].columns)
            columns[index] = columns[index].holding(pa.array(np.arange(count)))
            tables[TRUTH] = replace(tables[TRUTH], columns=tuple(columns))
            ids = None if own is None else own[TRUTH].columns[index]
        data = classification_from_files(self.pairing.pair(tables), self.options, self.separator)
        annotations = data.annotations.take(np.arange(len(witnesses), count))
        return replace(
            data, annotations=replace(annotations, ids=None if ids is None else unique_identifiers(ids))
        )


def _found(data: Partitioned, select: Callable[[Piece], Piece]) -> Piece:
    """The witnesses of the whole are among those of its pieces, so the workers narrow them down in a tree."""
    narrowed = partial(_narrowed, select)
    level = data.each(select)
    while len(level) > _FAN_IN:
        level = [task(narrowed, *level[start : start + _FAN_IN]) for start in range(0, len(level), _FAN_IN)]
    witnesses = narrowed(*gathered(level, "Reading"))
    if witnesses is None:
        raise data.empty()
    return witnesses


def _narrowed(select: Callable[[Piece], Piece], *pieces: Piece | None) -> Piece | None:
    together = stacked(*pieces)
    return None if together is None else select(together)


def _with(witnesses: Piece, own: Tables | None) -> Piece:
    return stacked(witnesses, None if own is None else Piece(own)) or witnesses


def _evaluated(data: Partitioned, reader: _Reader, witnesses: Piece) -> tuple[Evaluation[Any], int]:
    # What is wrong with the options or the whole set shows here, where it needs no partition's name.
    evaluate(replace(reader.read(witnesses, None, Log()), annotations=Annotations()), reader.options)
    return scoring.scored(data, partial(_score, reader, witnesses))


def _score(reader: _Reader, witnesses: Piece, tables: Tables) -> Evaluation[Any]:
    data = reader.read(witnesses, tables, next(iter(tables.values())).log)
    both = evaluate(replace(data, annotations=Annotations()), reader.options)
    has_gaps = POSITION in both.items.column_names
    positions: Ints = both.column(POSITION) if has_gaps else np.arange(len(both))
    first = int(np.searchsorted(positions, len(witnesses)))
    own = replace(both, items=both.items.slice(first))
    if not has_gaps:
        return own.annotated(data.annotations)
    rows = positions[first:] - len(witnesses)
    return own.with_columns({POSITION: rows}).annotated(data.annotations.take(rows))
