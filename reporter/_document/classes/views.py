"""The explorer's tabs for classes and their confusions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from reporter._core.arrays import Bools
from reporter._core.classes.evaluation import ByClass
from reporter._document.classes.scores import class_name, class_table, weakest_first
from reporter._document.composer import Layout
from reporter._document.views import Choice, Drawing, State, View
from reporter._messages import Text, capitalized, decimal, msg

_MOST_OPTIONS = 500
_PAIR = msg("Truth → prediction")


def class_views(evaluation: ByClass, layout: Layout) -> list[View]:
    views = [_class_view(evaluation, layout)] if len(evaluation.breakdown) else []
    if len(evaluation.outcomes.confusions.truth):
        views.append(_pair_view(evaluation))
    return views


def _class_view(evaluation: ByClass, layout: Layout) -> View:
    classes, outcomes = evaluation.breakdown, evaluation.outcomes
    kind, members = capitalized(evaluation.class_word), capitalized(evaluation.member.many)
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
        rows = outcomes.rows_of(sides[state[members]], np.array([state[kind]]))
        part = evaluation if mask.all() else evaluation.bare.take(np.flatnonzero(mask))
        places = np.flatnonzero(part.breakdown.codes == state[kind])
        return Drawing((class_table(part, layout, places),) if len(places) else (), rows[mask[rows]])

    controls = (
        Choice(kind, lambda state: options),
        Choice(members, lambda state: [(side, side) for side in sides]),
    )
    return View(msg("Classes"), controls, draw)


def _pair_view(evaluation: ByClass) -> View:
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
