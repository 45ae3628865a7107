"""Precision, recall and F1, and their averages over classes."""

import numpy as np

from reporter._core.arrays import Floats, Ints, ratio
from reporter._core.metric import Metric
from reporter._core.stats.statistics import Scores
from reporter._messages import msg

MEASURES = ("precision", "recall", "f1")
AVERAGES = tuple(f"{average}_{measure}" for average in ("micro", "macro", "weighted") for measure in MEASURES)

_PRECISION = "TP ÷ (TP + FP)"
_RECALL = "TP ÷ (TP + FN)"
_F1 = "2·TP ÷ (2·TP + FP + FN)"

METRICS = {
    "precision": Metric(
        msg("precision"), msg("Of the examples given the positive class, the share that have it."), _PRECISION
    ),
    "recall": Metric(
        msg("recall"), msg("Of the examples that have the positive class, the share given it."), _RECALL
    ),
    "f1": Metric("F1", msg("The harmonic mean of precision and recall for the positive class."), _F1),
    "micro_precision": Metric(
        msg("micro precision"), msg("Precision of all classes' counts pooled."), _PRECISION
    ),
    "micro_recall": Metric(msg("micro recall"), msg("Recall of all classes' counts pooled."), _RECALL),
    "micro_f1": Metric(msg("micro F1"), msg("F1 of all classes' counts pooled."), _F1),
    "macro_precision": Metric(
        msg("macro precision"),
        msg("The mean precision per class; each class counts once."),
        msg("Σ precision ÷ classes"),
        biased=True,
    ),
    "macro_recall": Metric(
        msg("macro recall"),
        msg("The mean recall per class; each class counts once."),
        msg("Σ recall ÷ classes"),
        biased=True,
    ),
    "macro_f1": Metric(
        msg("macro F1"),
        msg("The mean F1 per class; each class counts once."),
        msg("Σ F1 ÷ classes"),
        biased=True,
    ),
    "weighted_precision": Metric(
        msg("weighted precision"),
        msg("The mean precision per class, weighted by class size."),
        msg("Σ size·precision ÷ Σ size"),
        biased=True,
    ),
    "weighted_recall": Metric(
        msg("weighted recall"),
        msg("The mean recall per class, weighted by class size."),
        msg("Σ size·recall ÷ Σ size"),
    ),
    "weighted_f1": Metric(
        msg("weighted F1"),
        msg("The mean F1 per class, weighted by class size."),
        msg("Σ size·F1 ÷ Σ size"),
        biased=True,
    ),
}


def measures(hits: Floats, support: Floats, predicted: Floats) -> Scores:
    f1 = ratio(2 * hits, support + predicted)
    return {"precision": ratio(hits, predicted), "recall": ratio(hits, support), "f1": f1}


def trials(measure: str, hits: Ints, support: Ints, predicted: Ints) -> Floats:
    """The effective sample size of each class's precision, recall or F1."""
    if measure == "f1":
        return ratio((support + predicted) ** 2, 2 * (support + predicted - hits))
    return (predicted if measure == "precision" else support).astype(float)


def size_of_mean(sizes: Floats | Ints) -> float:
    """The effective sample size of a mean of proportions from samples of these sizes."""
    positive = sizes[sizes > 0]
    return float(ratio(len(positive) ** 2, (1 / positive).sum()))


def averages(hits: Floats, support: Floats, predicted: Floats, classes: Ints | int) -> Scores:
    """From totals with a column per class. `classes` is how many of them a macro average covers."""
    scores = {}
    pooled = measures(hits.sum(axis=1), support.sum(axis=1), predicted.sum(axis=1))
    for name, values in measures(hits, support, predicted).items():
        scores[f"micro_{name}"] = pooled[name]
        scores[f"macro_{name}"] = ratio(values.sum(axis=1), classes)
        scores[f"weighted_{name}"] = ratio(np.einsum("ij,ij->i", values, support), support.sum(axis=1))
    return scores


def macro_shortfall(measure: str, hits: Ints, support: Ints, predicted: Ints) -> float:
    """A bound on how much too low rare classes make a macro average, from each one's m = TP + FP + FN.

    A class's F1 is low by at most 0.2/m. Its precision or recall is unbiased unless it has no denominator and
    counts as 0. That can happen by chance only to a class that is seldom seen: 2/m held in simulations.
    """
    seen = support + predicted - hits
    if measure == "f1":
        return float(ratio(ratio(0.2, seen).sum(), len(seen)))
    undefined = (predicted if measure == "precision" else support) == 0
    return float(ratio(np.minimum(ratio(2, seen[undefined]), 1).sum(), len(seen)))
