"""Similarity on Dask."""

from functools import partial
from typing import Any

from reporter._api.distributed import scoring
from reporter._api.distributed.annotations import annotated, from_side_files, keyed_by_id
from reporter._api.distributed.arguments import (
    annotations_in,
    inputs_of,
    only_column,
    split_keyed,
    with_rows_paired,
)
from reporter._api.distributed.pairing import Pairing, paired_files
from reporter._api.distributed.scoring import Tables
from reporter._api.results import SimilarityResult
from reporter._readers.formats import Content
from reporter._readers.log import Log
from reporter._readers.options import Job
from reporter._tasks.similarity.read import similarity_from_files, similarity_input
from reporter._tasks.similarity.score.evaluation import SimilarityEvaluation, evaluate


def from_collections(
    y_true: Any, y_score: Any, *, name: str | None, preset: str | None, texts: Any, metadata: Any, ids: Any
) -> SimilarityResult:
    log = Log()
    positional, keyed = split_keyed(texts=texts, metadata=metadata)
    inputs = inputs_of(log, {"y_true": y_true, "y_score": y_score}, ids=ids, **positional)
    whole, _ = with_rows_paired(inputs, partial(scoring.scored, score=_score_arguments))
    whole = annotated(whole, keyed_by_id(whole, keyed, log))
    return SimilarityResult(scoring.named(whole, log, name, preset))


def from_files(job: Job) -> SimilarityResult:
    log = Log()
    data, pairing = paired_files(job, log, Content.VALUES)
    whole, rows = scoring.scored(data, partial(_score_files, pairing))
    whole = annotated(whole, from_side_files(whole, rows, job.files, log))
    return SimilarityResult(scoring.named(whole, log, job.name, job.preset))


def _score_arguments(tables: Tables) -> SimilarityEvaluation:
    truth = only_column(tables["y_true"])
    return evaluate(*similarity_input(truth, only_column(tables["y_score"]), annotations_in(tables, truth)))


def _score_files(pairing: Pairing, tables: Tables) -> SimilarityEvaluation:
    return evaluate(*similarity_from_files(pairing.pair(tables)))
