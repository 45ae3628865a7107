"""Evaluate search results and candidate lists."""

from collections.abc import Iterable
from typing import Any

from reporter._api.evaluating import from_arguments
from reporter._api.results import RankingResult
from reporter._core.info import Info
from reporter._tasks.ranking.options import CandidatesOptions, Gain, RankingOptions, Ties


def evaluate_ranking(
    qrels: Any,
    run: Any,
    *,
    k: int | Iterable[int] = RankingOptions.k,
    relevance_level: int = RankingOptions.relevance_level,
    gain: Gain = RankingOptions.gain,
    ties: Ties = RankingOptions.ties,
    drop_empty: bool = RankingOptions.drop_empty,
    name: str | None = None,
    preset: str | None = None,
    texts: Any = None,
    metadata: Any = None,
    ids: Any = None,
    info: Info | None = None,
    clusters: Any = None,
    documents: Any = None,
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
        info: Facts about the run, such as its seed or learning rate. They are saved and compared.
        clusters: Groups of related queries, which intervals and tests draw whole: the name of a column of
            `metadata`, or values keyed by query id.
        documents: The texts for examples, by id: a dict, a Series, a DataFrame or a path.

    Raises:
        InputError: For empty input, a repeated document, a NaN score or an unknown option.
    """
    return from_arguments(RankingResult, "ranking", locals())


def evaluate_candidates(
    y_true: Any,
    y_score: Any,
    *,
    queries: Any = None,
    group_size: int | None = None,
    k: int | Iterable[int] = CandidatesOptions.k,
    ties: Ties = CandidatesOptions.ties,
    relevance_level: int = CandidatesOptions.relevance_level,
    gain: Gain = CandidatesOptions.gain,
    drop_empty: bool = CandidatesOptions.drop_empty,
    name: str | None = None,
    preset: str | None = None,
    texts: Any = None,
    metadata: Any = None,
    ids: Any = None,
    info: Info | None = None,
    clusters: Any = None,
    documents: Any = None,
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
            a column of each kind. A text that never changes within a query is the query's.
        metadata: Columns to slice by, with a value per candidate or per query, or keyed by query. It must not
            change within a query.
        ids: An id per candidate, which `ties="id"` needs, or, without `queries`, per query.
        info: Facts about the run, such as its seed or learning rate. They are saved and compared.
        clusters: Groups of related queries, which intervals and tests draw whole: the name of a column of
            `metadata`, or values in any form that such a column takes.
        documents: The texts for examples, by id: a dict, a Series, a DataFrame or a path.

    Raises:
        InputError: For unequal lengths, rows that do not divide by `group_size`, or a NaN score.
    """
    return from_arguments(RankingResult, "candidates", locals())
