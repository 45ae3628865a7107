"""The explorer's tabs for classification."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from reporter._core.arrays import Bools, Floats, ratio
from reporter._document.blocks import Block, Card, Paragraph, Scorecard
from reporter._document.composer import Layout
from reporter._document.views import Choice, Drawing, Slider, State, View
from reporter._messages import Text, decimal, msg, msgn
from reporter._tasks.classification.report.classes import class_name, class_table, weakest_first
from reporter._tasks.classification.score.confidence import Confidence
from reporter._tasks.classification.score.counts import measures
from reporter._tasks.classification.score.evaluation import ClassificationEvaluation

_MOST_OPTIONS = 500
_CLASS = msg("Class")
_EXAMPLES = msg("Examples")
_PAIR = msg("Truth → prediction")
_THRESHOLD = msg("Threshold")


def classification_views(evaluation: ClassificationEvaluation, layout: Layout) -> list[View]:
    views = [_class_view(evaluation, layout)] if len(evaluation.breakdown) else []
    if len(evaluation.outcomes.confusions.truth):
        views.append(_pair_view(evaluation))
    confidence = evaluation.confidence
    if confidence and (confidence.independent or len(confidence.ranked) == 1):
        views.append(_threshold_view(evaluation, confidence))
    return views


def _class_view(evaluation: ClassificationEvaluation, layout: Layout) -> View:
    classes, outcomes = evaluation.breakdown, evaluation.outcomes
    options = [
        (
            msg(
                "{name} (F1 {score})",
                name=class_name(evaluation, classes.codes[place], 50),
                score=decimal(classes.f1[place]),
            ),
            int(classes.codes[place]),
        )
        for place in weakest_first(evaluation)[:_MOST_OPTIONS]
    ]
    # Translators: which of a class's examples to show.
    sides = {
        msg("missed"): outcomes.missed,
        msg("wrongly given"): outcomes.added,
        msg("found"): outcomes.hits,
    }

    def draw(state: State, mask: Bools) -> Drawing:
        rows = outcomes.rows_of(sides[state[_EXAMPLES]], np.array([state[_CLASS]]))
        part = evaluation if mask.all() else evaluation.bare.take(np.flatnonzero(mask))
        places = np.flatnonzero(part.breakdown.codes == state[_CLASS])
        return Drawing((class_table(part, layout, places),) if len(places) else (), rows[mask[rows]])

    controls = (
        Choice(_CLASS, lambda state: options),
        Choice(_EXAMPLES, lambda state: [(side, side) for side in sides]),
    )
    return View(msg("Classes"), controls, draw)


def _pair_view(evaluation: ClassificationEvaluation) -> View:
    truth, prediction, counts = (column[:_MOST_OPTIONS].tolist() for column in evaluation.outcomes.confusions)
    options: Sequence[tuple[Text, Any]] = [
        (
            f"{class_name(evaluation, true, 30)} → {class_name(evaluation, given, 30)} ({count:,})",
            (true, given),
        )
        for true, given, count in zip(truth, prediction, counts, strict=True)
    ]

    def draw(state: State, mask: Bools) -> Drawing:
        rows = evaluation.outcomes.confused_rows(*state[_PAIR])
        return Drawing(rows=rows[mask[rows]])

    return View(msg("Confusions"), (Choice(_PAIR, lambda state: options),), draw)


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
