"""A similarity result: each pair's true and predicted score."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa

from reporter._core.arrays import Floats
from reporter._core.context import Annotations
from reporter._core.errors import InputError
from reporter._core.evaluation import Evaluation
from reporter._core.findings import Check, Observation
from reporter._core.metric import Metric
from reporter._core.similarity.correlation import is_constant, pearson, scale_free, spearman
from reporter._core.stats.ranks import percentiles
from reporter._core.stats.statistics import Statistics, linearized, means
from reporter._core.wording import decimal

TRUTH = "truth"
PREDICTION = "prediction"
_LARGEST_VALUE = 1e50  # the variance of squared errors must not overflow

_METRICS = {
    "pearson": Metric(
        "Pearson",
        "How close the pairs lie to one straight line, whatever its scale.",
        "cov(truth, prediction) ÷ (sd(truth)·sd(prediction))",
        low=-1,
    ),
    "spearman": Metric(
        "Spearman", "How well the predictions put the pairs in order.", "Pearson of the ranks", low=-1
    ),
    "mse": Metric(
        "MSE",
        "The mean squared error; large misses count most.",
        "mean of (prediction − truth)²",
        high=math.inf,
        higher_is_better=False,
    ),
    "mae": Metric(
        "MAE",
        "The mean size of a miss, in the truth’s units.",
        "mean of |prediction − truth|",
        high=math.inf,
        higher_is_better=False,
    ),
}


@dataclass(frozen=True)
class SimilaritySettings:
    pass


class SimilarityEvaluation(Evaluation[SimilaritySettings]):
    task = "similarity"
    unit = "pair"
    settings_type = SimilaritySettings
    truth_columns = (TRUTH,)

    @property
    def truth(self) -> Floats:
        return self.column(TRUTH)

    @property
    def prediction(self) -> Floats:
        return self.column(PREDICTION)

    @cached_property
    def rescaled(self) -> Floats:
        """Each prediction as the true score of the same rank."""
        return np.sort(self.truth)[(percentiles(self.prediction) * len(self)).astype(np.int64)]

    def _errors(self) -> dict[str, Floats]:
        miss = self.prediction - self.truth
        return {"mse": miss**2, "mae": np.abs(miss)}

    def statistics(self) -> Sequence[Statistics]:
        pair = self.truth, self.prediction
        return [
            linearized({"pearson": pearson(*pair), "spearman": spearman(*pair)}, lambda: scale_free(*pair)),
            means(self._errors()),
        ]

    def metric(self, key: str) -> Metric:
        return _METRICS[key]

    def default_headline(self) -> tuple[str, ...]:
        return tuple(_METRICS)

    def checks(self) -> Sequence[Check[Self]]:
        checks: list[Check[Self]] = [Check("truth and predictions both vary", _constant_input)]
        if not math.isnan(self.scores["pearson"]):
            checks.append(Check("predictions are on the truth’s scale", scale_mismatch))
        return checks

    def item_columns(self) -> Mapping[str, Any]:
        return {TRUTH: self.truth, PREDICTION: self.prediction, **self._errors()}

    def item_quality(self) -> tuple[str, Floats]:
        return "absolute error", -self._errors()["mae"]

    def headline_contributions(self) -> Floats:
        return -((percentiles(self.prediction) - percentiles(self.truth)) ** 2)

    def described_settings(self) -> Mapping[str, str]:
        return {}


def evaluate(truth: Floats, scores: Floats, annotations: Annotations) -> SimilarityEvaluation:
    columns = {TRUTH: np.array(truth, dtype=np.float64), PREDICTION: np.array(scores, dtype=np.float64)}
    for name, values in columns.items():
        if np.abs(values).max() > _LARGEST_VALUE:
            row = int(np.abs(values).argmax())
            raise InputError(
                f"The {name} of pair {row + 1} is {values[row]:g}, too large to score. Rescale it."
            )
    return SimilarityEvaluation(SimilaritySettings(), pa.table(columns)).annotated(annotations)


def _constant_input(evaluation: SimilarityEvaluation) -> Observation | None:
    for side, values in (("prediction", evaluation.prediction), ("true score", evaluation.truth)):
        if is_constant(values):
            return Observation(
                "constant-input",
                "warning",
                "The correlations are undefined.",
                f"Every {side} is {values[0]:g}, and a correlation needs both sides to vary. Check that the "
                "right column was read. MSE and MAE still hold.",
                {"side": PREDICTION if side == "prediction" else TRUTH, "value": float(values[0])},
                1.0,
            )
    return None


def scale_mismatch(evaluation: SimilarityEvaluation) -> Observation | None:
    truth, prediction = evaluation.truth, evaluation.prediction
    error, rescaled = evaluation.scores["mse"], float(np.mean((evaluation.rescaled - truth) ** 2))
    usually_close = np.median(np.abs(prediction - truth)) < truth.std() / 2
    if usually_close or error < 2 * rescaled or error < truth.var() or len(evaluation) < 10:
        return None
    return Observation(
        "scale-mismatch",
        "warning",
        "Predictions are on another scale.",
        f"They run from {prediction.min():.3g} to {prediction.max():.3g} and the truth from "
        f"{truth.min():.3g} to {truth.max():.3g}. On the truth’s scale MSE would be {decimal(rescaled)}, "
        f"not {decimal(error)}. Go by the correlations, or rescale.",
        {"mse": error, "rescaled_mse": rescaled},
        1 - rescaled / error,
    )
