"""Classification in the explorer: its orders by confidence, and its threshold."""

from collections.abc import Sequence

import numpy as np

from reporter._core.arrays import Bools, Floats, ratio
from reporter._core.classes.averages import measures
from reporter._document.blocks import Card, Scorecard
from reporter._document.views import Control, Order
from reporter._messages import decimal, formatted, msg
from reporter._tasks.classification.score.confidence import Confidence
from reporter._tasks.classification.score.evaluation import ClassificationEvaluation

_STEPS = 50


def orders(evaluation: ClassificationEvaluation) -> Sequence[Order]:
    confidence, quality = evaluation.confidence, evaluation.item_quality()[1]
    if not confidence:
        return [Order(msg("Mistakes first"), lambda: quality), Order(msg("Correct first"), lambda: -quality)]

    def places_of_mistakes() -> Floats:
        places = np.full(len(evaluation), np.inf)
        places[evaluation.mistakes] = np.arange(len(evaluation.mistakes))
        return places

    def certainty() -> Floats:
        if confidence.independent:
            return np.asarray(np.abs(confidence.scores - _threshold(evaluation, confidence)).min(axis=1))
        top = np.partition(confidence.scores, -2, axis=1)
        return np.asarray(top[:, -1] - top[:, -2])

    return [
        Order(msg("Most confident mistakes first"), places_of_mistakes),
        Order(msg("Most confident first"), lambda: -certainty()),
        Order(msg("Least confident first"), certainty),
    ]


def _threshold(evaluation: ClassificationEvaluation, confidence: Confidence) -> float:
    usual = 0.5 if confidence.probabilities else 0.0
    return usual if evaluation.settings.threshold is None else evaluation.settings.threshold


def controls(evaluation: ClassificationEvaluation) -> Sequence[Control]:
    confidence = evaluation.confidence
    if not confidence or not (confidence.independent or len(confidence.ranked) == 1):
        return ()
    scores, truth = confidence.scores[:, confidence.ranked], confidence.truth[:, confidence.ranked]
    used, finite = _threshold(evaluation, confidence), scores[np.isfinite(scores)]
    low, high = (
        (0.0, 1.0) if confidence.probabilities else (finite.min(initial=used), finite.max(initial=used))
    )
    # Each step is exactly the number that its label shows.
    digits = 2 - int(np.floor(np.log10((high - low) or 1)))
    steps = np.unique([*np.linspace(low, high, _STEPS + 1).round(digits), used]).tolist()

    def wrong(step: int) -> Bools:
        return np.asarray(((scores >= steps[step]) != truth).any(axis=1))

    def figures(step: int, mask: Bools) -> Scorecard:
        chosen, true = scores[mask] >= steps[step], truth[mask]
        counts = (np.array(np.count_nonzero(each), dtype=float) for each in (chosen & true, true, chosen))
        prefix = "micro_" * evaluation.settings.multilabel
        values = {prefix + key: float(value) for key, value in measures(*counts).items()}
        values["accuracy"] = float(ratio(np.count_nonzero((chosen == true).all(axis=1)), len(true), np.nan))
        caption = msg(
            "What if, on {items}. A threshold picked on test data flatters. Items show their actual "
            "predictions.",
            items=evaluation.unit.counted(len(true)),
        )
        return Scorecard(
            tuple(Card(evaluation.metric(key).label, decimal(value)) for key, value in values.items()),
            caption,
        )

    labels = [formatted(step + 0.0, ".10g") for step in steps]
    chip = msg("Wrong at threshold {threshold}")
    return [
        Control(
            "threshold",
            msg("Threshold"),
            labels,
            steps.index(used),
            lambda label: chip.given(threshold=label),
            wrong,
            figures,
        )
    ]
