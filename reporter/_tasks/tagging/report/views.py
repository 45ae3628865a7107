"""The explorer's tabs for tagging."""

import numpy as np

from reporter._core.arrays import Bools
from reporter._document.classes.views import class_views
from reporter._document.composer import Layout
from reporter._document.views import Choice, Drawing, State, View
from reporter._messages import msg
from reporter._tasks.tagging.report.errors import (
    KIND,
    KIND_NAMES,
    cost_table,
    costliest_first,
    length_name,
    length_table,
)
from reporter._tasks.tagging.score.evaluation import TaggingEvaluation, length_groups

_LENGTH = msg("Tokens in the wrong entity")


def tagging_views(evaluation: TaggingEvaluation, layout: Layout) -> list[View]:
    views = [_error_view(evaluation)] if evaluation.costs.any() else []
    views += class_views(evaluation, layout)
    return [*views, _length_view(evaluation)] if len(evaluation.by_length) > 1 else views


def _part(evaluation: TaggingEvaluation, mask: Bools) -> TaggingEvaluation:
    return evaluation if mask.all() else evaluation.bare.take(np.flatnonzero(mask))


def _error_view(evaluation: TaggingEvaluation) -> View:
    options = [(KIND_NAMES[kind], kind) for kind in costliest_first(evaluation)]

    def draw(state: State, mask: Bools) -> Drawing:
        part, rows = _part(evaluation, mask), evaluation.outcomes.rows_with(state[KIND])
        return Drawing((cost_table(part),) if part.costs.any() else (), rows[mask[rows]])

    return View(msg("Errors"), (Choice(KIND, lambda state: options),), draw)


def _length_view(evaluation: TaggingEvaluation) -> View:
    matching = evaluation.outcomes
    options = [(length_name(group), int(group)) for group in evaluation.by_length.codes]
    wrong = matching.true[~matching.found], matching.predicted[~matching.confirmed]

    def draw(state: State, mask: Bools) -> Drawing:
        part = _part(evaluation, mask)
        rows = np.union1d(*(side.rows[length_groups(side) == state[_LENGTH]] for side in wrong))
        return Drawing((length_table(part),) if len(part.by_length) else (), rows[mask[rows]])

    return View(msg("Lengths"), (Choice(_LENGTH, lambda state: options),), draw)
