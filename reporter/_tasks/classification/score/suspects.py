"""Labels that the models confidently dispute."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from reporter._core.arrays import Bools, Floats, Ints, ratio
from reporter._tasks.classification.score.confidence import Confidence


class Disputed(NamedTuple):
    rows: Ints  # the likeliest first
    columns: Bools  # (rows, score columns): the classes that the scores suggest
    confidence: Floats


def by_scores(runs: Sequence[Confidence]) -> Disputed:
    """Items where another class scores above the label, and reaches its mean score on its own items.

    Only a share of all items reach such a mean, so the list is lengthened by that factor with the next lowest
    scores for the label. The lowest comes first. Logits go through softmax. The runs have the same score
    columns, and their probabilities are averaged.
    """
    truth, chances = runs[0].truth, sum(map(_probabilities, runs)) / len(runs)
    assert isinstance(chances, np.ndarray)
    if runs[0].independent:
        own = np.where(truth, chances, 1 - chances)
        present, absent = (
            ratio((own * side).sum(axis=0), side.sum(axis=0), np.inf) for side in (truth, ~truth)
        )
        passes = (own < 0.5) & (1 - own >= np.where(truth, absent, present))
        sure = ((chances >= present) | (1 - chances >= absent)).mean()
        own, worst = own.min(axis=1), own == own.min(axis=1, keepdims=True)
        suggested, confidence = truth ^ (passes | worst), 1 - own
    else:
        own, confidence = (chances * truth).sum(axis=1), chances.max(axis=1) * truth.any(axis=1)
        usual = chances >= ratio((chances * truth).sum(axis=0), truth.sum(axis=0), np.inf)
        passes, sure = usual & (chances > own[:, None]), usual.any(axis=1).mean()
        suggested = np.arange(truth.shape[1]) == chances.argmax(axis=1)[:, None]
    rows = np.flatnonzero(confidence > own)
    rows = rows[np.argsort(own[rows], kind="stable")]
    # Only a share of all items reach a class's mean score, so only that share of the wrong labels do.
    passing = np.asarray(passes.any(axis=1))[rows]
    rows = rows[passing | (np.arange(len(rows)) < round(float(ratio(passing.sum(), sure))))]
    return Disputed(rows, suggested[rows], confidence[rows])


def by_agreement(correct: Bools, predictions: Sequence[Ints]) -> tuple[Ints, Floats]:
    """The items on which all runs agree against the label, and how often that agreed prediction is right."""
    agreed = np.logical_and.reduce([each == predictions[0] for each in predictions])
    codes = pd.factorize(predictions[0])[0]
    right = ratio(np.bincount(codes, agreed & correct), np.bincount(codes, agreed))[codes]
    rows = np.flatnonzero(agreed & ~correct)
    rows = rows[np.argsort(-right[rows], kind="stable")]
    return rows, right[rows]


def suggested_classes(classes: int, scored: Ints, columns: Bools) -> list[int]:
    """For each row, the class of the score column that is set or, if none is, the class without a column."""
    other = np.setdiff1d(np.arange(classes), scored)[:1]
    return [int(np.append(scored[on], other)[0]) for on in columns]


def suggested_sets(truth: Sequence[list[int]], scored: Ints, columns: Bools) -> list[list[int]]:
    """Each true set of classes, with those that have a score column set as in `columns`."""
    sets = (np.union1d(np.setdiff1d(own, scored), scored[on]) for own, on in zip(truth, columns, strict=True))
    return [[int(code) for code in codes] for codes in sets]


def _probabilities(run: Confidence) -> Floats:
    from scipy.special import expit, softmax

    if run.probabilities:
        return run.scores
    # Two logits are held as their differences, whose logistic function is their softmax.
    is_logistic = run.independent or run.scores.shape[1] == 2
    return np.asarray(expit(run.scores) if is_logistic else softmax(run.scores, axis=1))
