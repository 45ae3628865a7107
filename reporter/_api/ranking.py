"""Evaluate search results and candidate lists."""

from collections.abc import Iterable
from typing import Any, Literal

from reporter._api.distributed import holds_dask
from reporter._api.results import RankingResult, result_of
from reporter._engine.progress import showing_progress
from reporter._readers.log import Log
from reporter._readers.options import Job
from reporter._tasks.ranking.read.list_files import read_lists
from reporter._tasks.ranking.read.lists import ListsInput, lists_input
from reporter._tasks.ranking.read.roles import ColumnFlags
from reporter._tasks.ranking.read.runs import RunInput, read_run, run_input
from reporter._tasks.ranking.score.evaluate import evaluate_lists, evaluate_run
from reporter._tasks.ranking.score.settings import RankingSettings, checked_settings
from reporter._tasks.registry import task_named


def evaluate_ranking(
    qrels: Any,
    run: Any,
    *,
    k: int | Iterable[int] = (1, 5, 10, 100),
    relevance_level: int = 1,
    gain: Literal["linear", "exponential"] = "linear",
    ties: Literal["id", "worst", "best", "order"] = "id",
    drop_empty: bool = False,
    name: str | None = None,
    preset: str | None = None,
    texts: Any = None,
    metadata: Any = None,
    ids: Any = None,
) -> RankingResult:
    """Score a run against relevance judgments, as `trec_eval -c` does.

    Args:
        qrels: `{query: {document: grade}}`, a DataFrame with a row per judgment, or a path.
        run: `{query: {document: score}}`, a DataFrame or a path. A higher score ranks first.
        k: The cut-offs of `map@k`, `mrr@k`, `ndcg@k`, `precision@k`, `recall@k` and `success@k`.
        relevance_level: The lowest grade that counts as relevant. nDCG uses every positive grade.
        gain: What a grade is worth in nDCG: the grade itself, or 2^grade − 1.
        ties: The order of equal scores: by document id descending, relevant last, relevant first, or as
            listed.
        drop_empty: Leave out queries with no relevant document, which otherwise count as 0.
        name: The system's name in reports.
        preset: "retrieval", "answer-selection" or "response-selection". It chooses the headline scores.
        texts: The queries' texts for examples, keyed by query id.
        metadata: Columns to slice by, keyed by query id.
        ids: The query ids of `texts` and `metadata`, if those are sequences.

    Raises:
        InputError: For empty input, a repeated document, a NaN score or an unknown option.
    """
    settings = checked_settings(
        k=k, relevance_level=relevance_level, gain=gain, ties=ties, drop_empty=drop_empty
    )
    task_named("ranking").evaluation.check_preset(preset)
    if holds_dask(qrels, run, texts, metadata, ids):
        from reporter._api.distributed.ranking import from_collections

        return from_collections(
            qrels, run, settings, name=name, preset=preset, texts=texts, metadata=metadata, ids=ids
        )
    log = Log()
    with showing_progress("Reading"):
        data = run_input(qrels, run, log, texts=texts, metadata=metadata, ids=ids)
    return _scored(data, settings, log, name, preset)


def evaluate_candidates(
    y_true: Any,
    y_score: Any,
    *,
    queries: Any = None,
    group_size: int | None = None,
    k: int | Iterable[int] = (1, 2, 5),
    ties: Literal["id", "worst", "best", "order"] = "worst",
    relevance_level: int = 1,
    gain: Literal["linear", "exponential"] = "linear",
    drop_empty: bool = False,
    name: str | None = None,
    preset: str | None = None,
    texts: Any = None,
    metadata: Any = None,
    ids: Any = None,
) -> RankingResult:
    """Score lists of candidates that all have a label, as in answer and response selection.

    Args:
        y_true: Each candidate's label or grade; or a matrix or list of lists, with a row per query.
        y_score: The model's scores, in the same shape. A higher score ranks first.
        queries: Each row's query id.
        group_size: In place of `queries`: this many consecutive rows form a query.
        k: The cut-offs. Recall_n@k is `success@k`.
        ties: The order of equal scores: relevant last, relevant first, as listed, or by `ids` descending.
        relevance_level: The lowest grade that counts as relevant. nDCG uses every positive grade.
        gain: What a grade is worth in nDCG: the grade itself, or 2^grade − 1.
        drop_empty: Leave out queries with no relevant candidate, which otherwise count as 0.
        name: The system's name in reports.
        preset: "response-selection", "answer-selection" or "retrieval". It chooses the headline scores.
        texts: For examples: a text per candidate or per query, a dict keyed by query, or a DataFrame with
            a column of each kind.
        metadata: Columns to slice by, with a value per candidate or per query, or keyed by query.
        ids: An id per candidate or, without `queries`, per query.

    Raises:
        InputError: For unequal lengths, rows that do not divide by `group_size`, or a NaN score.
    """
    settings = checked_settings(
        k=k, relevance_level=relevance_level, gain=gain, ties=ties, drop_empty=drop_empty
    )
    task_named("candidates").evaluation.check_preset(preset)
    if holds_dask(y_true, y_score, queries, texts, metadata, ids):
        from reporter._api.distributed.candidates import from_collections

        return from_collections(
            y_true,
            y_score,
            settings,
            queries=queries,
            group_size=group_size,
            name=name,
            preset=preset,
            texts=texts,
            metadata=metadata,
            ids=ids,
        )
    log = Log()
    data = lists_input(
        y_true, y_score, log, queries=queries, group_size=group_size, texts=texts, metadata=metadata, ids=ids
    )
    return _scored(data, settings, log, name, preset)


def evaluate_ranking_files(job: Job, flags: ColumnFlags, settings: RankingSettings) -> RankingResult:
    task_named("ranking").evaluation.check_preset(job.preset)
    if job.files.distributed:
        from reporter._api.distributed.ranking import from_files

        return from_files(job, flags, settings)
    log = Log()
    with showing_progress("Reading"):
        data = read_run(job.truth, job.predictions or job.truth, job.files, flags, log)
    return _scored(data, settings, log, job.name, job.preset)


def evaluate_candidates_files(
    job: Job, flags: ColumnFlags, settings: RankingSettings, group_size: int | None
) -> RankingResult:
    task_named("candidates").evaluation.check_preset(job.preset)
    if job.files.distributed:
        from reporter._api.distributed.candidates import from_files

        return from_files(job, flags, settings, group_size)
    log = Log()
    data = read_lists(job.truth, job.predictions, job.files, flags, group_size, log)
    return _scored(data, settings, log, job.name, job.preset)


def _scored(
    data: RunInput | ListsInput, settings: RankingSettings, log: Log, name: str | None, preset: str | None
) -> RankingResult:
    with showing_progress("Scoring"):
        evaluation = (
            evaluate_run(data.qrels, data.run, settings, data.annotations)
            if isinstance(data, RunInput)
            else evaluate_lists(data.candidates, settings, data.annotations)
        )
    result: RankingResult = result_of(evaluation.in_context(log.context(name, preset)))
    return result
