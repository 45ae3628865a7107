"""The explorer's tabs for classification."""

import numpy as np

from reporter._core.arrays import Bools, Floats, ratio
from reporter._core.classes.averages import measures
from reporter._document.blocks import Block, Card, Paragraph, Scorecard
from reporter._document.classes.views import class_views
from reporter._document.composer import Layout
from reporter._document.views import Drawing, Slider, State, View
from reporter._messages import decimal, msg, msgn
from reporter._tasks.classification.score.confidence import Confidence
from reporter._tasks.classification.score.evaluation import ClassificationEvaluation

_THRESHOLD = msg("Threshold")


def classification_views(evaluation: ClassificationEvaluation, layout: Layout) -> list[View]:
    views = class_views(evaluation, layout)
    confidence = evaluation.confidence
    if confidence and (confidence.independent or len(confidence.ranked) == 1):
        views.append(_threshold_view(evaluation, confidence))
    return views


def _threshold_view(evaluation: ClassificationEvaluation, confidence: Confidence) -> View:
    scores: Floats = confidence.scores[:, confidence.ranked]
    truth = confidence.truth[:, confidence.ranked]
    usual = 0.5 if confidence.probabilities else 0.0
    used = usual if evaluation.settings.threshold is None else evaluation.settings.threshold
    low, high = (
        (0.0, 1.0)
        if confidence.probabilities
        else (min(float(scores.min()), used), max(float(scores.max()), used))
    )

    def draw(state: State, mask: Bools) -> Drawing:
        given, true = scores[mask] >= state[_THRESHOLD], truth[mask]
        counts = (np.array(np.count_nonzero(each), dtype=float) for each in (given & true, true, given))
        wrong = (given != true).any(axis=1)
        values = {key: float(value) for key, value in measures(*counts).items()}
        values["accuracy"] = float(ratio(np.count_nonzero(~wrong), len(wrong), np.nan))
        prefix = "micro_" * evaluation.settings.multilabel
        cards = tuple(
            Card(evaluation.metric(key if key == "accuracy" else prefix + key).label, decimal(value))
            for key, value in values.items()
        )
        note = msgn(
            "What if: {count} example would be wrong. They follow, with their actual predictions.",
            "What if: {count} examples would be wrong. They follow, with their actual predictions.",
            np.count_nonzero(wrong),
        )
        blocks: tuple[Block, ...] = (
            Scorecard(cards, msg("A threshold picked on test data flatters.")),
            Paragraph(note, muted=True),
        )
        return Drawing(blocks, np.flatnonzero(mask)[wrong])

    return View(_THRESHOLD, (Slider(_THRESHOLD, low, high, (high - low) / 100 or 0.01, used),), draw)
