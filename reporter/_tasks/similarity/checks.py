"""Findings about similarity scores."""

import math

import numpy as np

from reporter._core.findings import Check, Observation, OldCheck
from reporter._core.wording import decimal
from reporter._tasks.similarity.score.correlation import is_constant
from reporter._tasks.similarity.score.evaluation import PREDICTION, TRUTH, SimilarityEvaluation


def checks_for(evaluation: SimilarityEvaluation) -> list[Check[SimilarityEvaluation]]:
    checks = [OldCheck("truth and predictions both vary", _constant_input)]
    if not math.isnan(evaluation.scores["pearson"]):
        checks.append(OldCheck("predictions are on the truth’s scale", scale_mismatch))
    return checks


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
