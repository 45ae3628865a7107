"""Evaluate predicted similarity scores."""

from typing import Any

from reporter._api.evaluating import from_arguments
from reporter._api.results import SimilarityResult
from reporter._core.info import Info


def evaluate_similarity(
    y_true: Any,
    y_score: Any,
    *,
    name: str | None = None,
    preset: str | None = None,
    texts: Any = None,
    metadata: Any = None,
    ids: Any = None,
    info: Info | None = None,
    clusters: Any = None,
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
        info: Facts about the run, such as its seed or learning rate. They are saved and compared.
        clusters: Groups of related pairs, which intervals and tests draw whole: the name of a column of
            `metadata`, or a value per pair.

    Raises:
        InputError: If the input cannot be evaluated.
    """
    return from_arguments(SimilarityResult, "similarity", locals())
