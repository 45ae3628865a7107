"""What each tagging score means, and how the averages follow from counts by type."""

from dataclasses import dataclass, replace

import numpy as np

from reporter._core.arrays import Floats, Ints
from reporter._core.classes import averages
from reporter._core.classes.outcomes import Outcomes
from reporter._core.metric import Metric
from reporter._core.stats.statistics import Scores, first_row
from reporter._messages import msg

_MEANINGS = {
    "micro_precision": msg("The share of predicted entities whose boundaries and type are both right."),
    "micro_recall": msg("The share of true entities that are predicted exactly."),
    "micro_f1": msg("F1 over all entities: what papers call entity F1."),
}
METRICS = {
    **averages.METRICS,
    **{key: replace(averages.METRICS[key], meaning=meaning) for key, meaning in _MEANINGS.items()},
    "span_f1": Metric(
        msg("span F1"),
        msg("F1 over the entities’ boundaries, whatever their types."),
        msg("2·shared spans ÷ (true + predicted)"),
    ),
    "token_accuracy": Metric(
        msg("token accuracy"),
        msg("The share of tokens with the right tag. It runs high, since it counts those outside entities."),
        msg("right ÷ tokens"),
    ),
}


@dataclass(frozen=True)
class TypeCounts:
    """Statistics whose totals are hits, support and predictions by type."""

    outcomes: Outcomes
    keys = averages.AVERAGES

    @property
    def width(self) -> int:
        return max(3 * self.outcomes.classes, 1)

    def scores(self) -> dict[str, float]:
        return first_row(self.score(self.outcomes.totals.reshape(1, -1).astype(float)), self.keys)

    def exchangeable(self) -> "TypeCounts":
        return self

    def unit_totals(self, unit: Ints, units: int) -> Floats:
        return np.concatenate(self.outcomes.unit_totals(unit, units), axis=1, dtype=float)

    def score(self, totals: Floats) -> Scores:
        hits, support, predicted = np.split(totals, 3, axis=1)
        return averages.averages(hits, support, predicted, np.count_nonzero(support + predicted, axis=1))
