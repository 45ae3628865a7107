"""Tagging in the explorer: sentences by the kinds of their errors and the lengths of their entities."""

import numpy as np

from reporter._document.classes.views import class_facets
from reporter._document.views import Facet
from reporter._messages import msg
from reporter._tasks.tagging.report.errors import KIND, KIND_NAMES, length_name
from reporter._tasks.tagging.score.evaluation import SHORTEST, TaggingEvaluation, length_groups


def tagging_facets(evaluation: TaggingEvaluation) -> list[Facet]:
    matching = evaluation.outcomes
    sides = (matching.true, matching.predicted)
    lengths = Facet(
        "tokens",
        msg("Tokens in an entity"),
        [length_name(group) for group in range(len(SHORTEST))],
        np.concatenate([length_groups(side) for side in sides]),
        np.concatenate([side.rows for side in sides]),
        ordered=True,
    )
    kinds = Facet("error", KIND, KIND_NAMES, matching.errors.kinds, matching.errors.rows)
    return [kinds, *class_facets(evaluation), lengths]
