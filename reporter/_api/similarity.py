"""Evaluate predicted similarity scores."""

from typing import Any

from reporter._api.distributed import holds_dask
from reporter._api.results import SimilarityResult, result_of
from reporter._core.context import Context
from reporter._readers.formats import Content
from reporter._readers.join.annotations import annotations_of
from reporter._readers.join.pairing import paired, read_tables
from reporter._readers.log import Log
from reporter._readers.options import Job
from reporter._readers.tables.memory import check_indexes, column_of
from reporter._tasks.similarity.read import SimilarityInput, similarity_from_files, similarity_input
from reporter._tasks.similarity.score.evaluation import evaluate


def evaluate_similarity(
    y_true: Any,
    y_score: Any,
    *,
    name: str | None = None,
    preset: str | None = None,
    texts: Any = None,
    metadata: Any = None,
    ids: Any = None,
) -> SimilarityResult:
    """Score graded predictions, as in semantic textual similarity: Pearson, Spearman, MSE and MAE.

    Args:
        y_true: The true score of each pair.
        y_score: The predicted score of each pair. The correlations do not depend on its scale.
        name: The system's name in reports.
        preset: No preset applies to similarity; leave it out.
        texts: Each pair's text, or its two texts, to show in examples.
        metadata: Columns to slice by, as a DataFrame or a dict of sequences.
        ids: A unique id per pair.

    Raises:
        InputError: If the input cannot be evaluated.
    """
    if holds_dask(y_true, y_score, texts, metadata, ids):
        from reporter._api.distributed.similarity import from_collections

        return from_collections(
            y_true, y_score, name=name, preset=preset, texts=texts, metadata=metadata, ids=ids
        )
    check_indexes(y_true=y_true, y_score=y_score, texts=texts, metadata=metadata, ids=ids)
    log = Log()
    truth = column_of(y_true, "y_true", log)
    annotations = annotations_of(truth, ids=ids, texts=texts, metadata=metadata)
    data = similarity_input(truth, column_of(y_score, "y_score", log), annotations)
    return _scored(data, log.context(name, preset))


def evaluate_similarity_files(job: Job) -> SimilarityResult:
    if job.files.distributed:
        from reporter._api.distributed.similarity import from_files

        return from_files(job)
    log = Log()
    data = similarity_from_files(paired(*read_tables(job, log, Content.VALUES), job.files))
    return _scored(data, log.context(job.name, job.preset))


def _scored(data: SimilarityInput, context: Context) -> SimilarityResult:
    result: SimilarityResult = result_of(evaluate(*data).in_context(context))
    return result
