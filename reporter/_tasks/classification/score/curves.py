"""How well one column of scores separates a class from the rest, at every threshold."""

from dataclasses import dataclass

import numpy as np

from reporter._core.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Sweep:
    """Counts at each distinct score, from the highest down."""

    is_positive: Bools  # per item
    level: Ints  # per item
    thresholds: Floats
    positives: Ints  # scored at or above each threshold
    negatives: Ints

    @classmethod
    def of(cls, is_positive: Bools, scores: Floats) -> "Sweep":
        negated, level = np.unique(-scores, return_inverse=True)
        positives, negatives = (
            np.cumsum(np.bincount(level[among], minlength=len(negated)))
            for among in (is_positive, ~is_positive)
        )
        return cls(is_positive, level, -negated, positives, negatives)

    @property
    def two_sided(self) -> bool:
        return bool(self.positives[-1] and self.negatives[-1])

    @property
    def precision(self) -> Floats:
        return self.positives / (self.positives + self.negatives)

    @property
    def recall(self) -> Floats:
        return np.asarray(self.positives / self.positives[-1])

    @property
    def false_positive_rate(self) -> Floats:
        return np.asarray(self.negatives / self.negatives[-1])

    @property
    def f1(self) -> Floats:
        return np.asarray(2 * self.positives / (self.positives + self.negatives + self.positives[-1]))

    def roc_auc(self) -> tuple[float, Floats]:
        """The area and each item's influence on it, from DeLong's placements. Ties count half."""
        recall, false_rate = self.recall, self.false_positive_rate
        beaten = 1 - false_rate + np.diff(false_rate, prepend=0) / 2
        beaten_by = recall - np.diff(recall, prepend=0) / 2
        area = min(float(np.diff(self.positives, prepend=0) @ beaten / self.positives[-1]), 1.0)
        influence = np.where(
            self.is_positive,
            (beaten[self.level] - area) / self.positives[-1],
            (beaten_by[self.level] - area) / self.negatives[-1],
        )
        return area, influence * len(self.level)

    def average_precision(self) -> tuple[float, Floats]:
        """The score and each item's influence on it."""
        precision, gained = self.precision, np.diff(self.positives, prepend=0)
        average = min(float(gained @ precision / self.positives[-1]), 1.0)

        def from_here_down(values: Floats) -> Floats:
            return np.cumsum((values * gained / (self.positives + self.negatives))[::-1])[::-1]

        as_positive = precision - average + from_here_down(1 - precision)
        influence = np.where(
            self.is_positive, as_positive[self.level], -from_here_down(precision)[self.level]
        )
        return average, influence * len(self.level) / self.positives[-1]
