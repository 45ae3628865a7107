"""What the settings of classification depend on, for the whole test set."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from reporter._core.arrays import Floats
from reporter._core.errors import InputError
from reporter._tasks.classification.options import Label


@dataclass(frozen=True)
class LabelsSeen:
    values: tuple[Label, ...]  # each spelling once, without those that only ignored items have
    are_sets: bool
    untyped: bool
    from_matrix: bool


@dataclass(frozen=True)
class ScoreRange:
    headers: tuple[Label, ...] | None
    width: int
    lowest: float
    highest: float
    sum_error: float  # how far the sum of a row is from 1, at most

    @classmethod
    def of(cls, scores: Floats, headers: tuple[Label, ...] | None) -> Self:
        width = 1 if scores.ndim == 1 else scores.shape[1]
        error = np.abs(scores.sum(axis=1) - 1).max(initial=0) if width > 1 else np.inf
        lowest, highest = scores.min(initial=np.inf), scores.max(initial=-np.inf)
        return cls(headers, width, float(lowest), float(highest), float(error))

    def __add__(self, other: Self) -> Self:
        if self.width != other.width or set(self.headers or ()) != set(other.headers or ()):
            raise InputError(
                "The scores are for other classes in some partitions than in others. Give every item a "
                "score for each class."
            )
        return replace(
            self,
            lowest=min(self.lowest, other.lowest),
            highest=max(self.highest, other.highest),
            sum_error=max(self.sum_error, other.sum_error),
        )


@dataclass(frozen=True)
class Seen:
    truth: LabelsSeen
    prediction: LabelsSeen | None
    scores: ScoreRange | None
    before_ignoring: tuple[Label, ...]  # the true labels
    all_ignored: bool = False
    in_files: bool = False
