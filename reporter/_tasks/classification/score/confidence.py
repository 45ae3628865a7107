"""Scores that need the model's confidence: ROC AUC, average precision, log loss and calibration."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reporter._core.arrays import Bools, Floats, Ints, ratio
from reporter._core.stats.statistics import Additive, Scores, Statistics, linearized
from reporter._tasks.classification.score.curves import Sweep
from reporter._tasks.classification.score.rank_counts import RankCounts

BINS = 10
_EPSILON = float(np.finfo(np.float64).eps)


@dataclass(frozen=True)
class Reliability:
    """By bin of the top score: decisions, their summed confidence, and how many were right."""

    counts: Floats
    confidence: Floats
    right: Floats
    variance: Floats  # of `right`, were the confidence true

    @property
    def noise(self) -> float:
        """How much of the calibration error is chance: a squared gap is too large by its variance."""
        gaps = np.abs(self.confidence - self.right)
        return float((gaps - np.sqrt(np.maximum(gaps**2 - self.variance, 0))).sum() / self.counts.sum())


@dataclass(frozen=True)
class Confidence:
    scores: Floats  # (items, columns)
    truth: Bools  # the same shape
    ranked: Ints  # the columns that ROC AUC and average precision average over
    probabilities: bool
    independent: bool  # each column is its own yes-or-no decision

    def sweep(self, column: int) -> Sweep:
        return Sweep.of(self.truth[:, column], self.scores[:, column])

    def pooled_sweep(self) -> Sweep:
        return Sweep.of(self.truth[:, self.ranked].ravel(), self.scores[:, self.ranked].ravel())

    @cached_property
    def two_sided(self) -> Ints:
        """The ranked columns whose class occurs in some items and not in others."""
        positives = self.truth[:, self.ranked].sum(axis=0)
        return np.asarray(self.ranked[(positives > 0) & (positives < len(self.truth))])

    def statistics(self) -> list[Statistics]:
        return [self._ranking(), self._calibration()] if self.probabilities else [self._ranking()]

    def _ranking(self) -> Statistics:
        totals, influences = np.zeros(2), np.zeros((2, len(self.scores)))
        for column in self.two_sided:
            sweep = self.sweep(column)
            for i, (score, influence) in enumerate((sweep.roc_auc(), sweep.average_precision())):
                totals[i] += score
                influences[i] += influence
        count = len(self.two_sided) or np.nan
        keys = ("roc_auc", "average_precision")
        estimates = {key: (float(totals[i] / count), influences[i] / count) for i, key in enumerate(keys)}
        return linearized(
            estimates, lambda: RankCounts.of(self.scores[:, self.two_sided], self.truth[:, self.two_sided])
        )

    @cached_property
    def chance_of_truth(self) -> Floats:
        """(items, decisions): the probability given to what was true."""
        if self.independent:
            return np.where(self.truth, self.scores, 1 - self.scores)
        return np.asarray(self.scores.sum(axis=1, where=self.truth, keepdims=True))

    @property
    def log_loss(self) -> Floats:
        return np.asarray(-np.log(np.clip(self.chance_of_truth, _EPSILON, 1 - _EPSILON)).mean(axis=1))

    @cached_property
    def decisions(self) -> tuple[Floats, Bools, Ints]:
        """(items, decisions): the top score, whether its class is true, and its bin."""
        if self.independent:
            top, right = np.maximum(self.scores, 1 - self.scores), (self.scores >= 0.5) == self.truth
        else:
            top = self.scores.max(axis=1, keepdims=True)
            best = (self.scores == top).argmax(axis=1)  # argmax of the read-only scores would copy them
            right = np.take_along_axis(self.truth, best[:, None], 1)
        # Bins are closed above; the slack keeps 1 − 0.3 and 0.7 in the same one.
        return top, right, np.clip(np.ceil(top * BINS - 1e-9).astype(np.int64) - 1, 0, BINS - 1)

    def reliability(self) -> Reliability:
        top, right, bins = (each.ravel() for each in self.decisions)
        weights = (np.ones(len(top)), top, right, top * (1 - top))
        return Reliability(*(np.bincount(bins, each, BINS).astype(float) for each in weights))

    def _calibration(self) -> Statistics:
        top, right, bins = self.decisions
        loss = self.log_loss
        excess = [((top - right) * (bins == number)).mean(axis=1) for number in range(BINS)]

        def score(totals: Floats) -> Scores:
            items = totals[:, 0]
            return {
                "log_loss": ratio(totals[:, 1], items),
                "ece": ratio(np.abs(totals[:, 2:]).sum(axis=1), items),
            }

        return Additive(("log_loss", "ece"), [np.ones(len(loss)), loss, *excess], score)
