"""Is the difference between two systems real, allowing for seeds as well as items?

Welch's interval over runs and a paired bootstrap interval over items are added in quadrature.
"""

import math
from dataclasses import dataclass

from reporter._core.arrays import Floats
from reporter._core.stats.distributions import ALPHA, LEVEL, critical_value
from reporter._core.stats.paired import Difference, uniform_reach
from reporter._core.stats.runs import Runs, Variance, between_runs, summed

POWER = 0.8
_LEAST_P = 1e-12


@dataclass(frozen=True)
class RunDifference(Difference):
    seeds: Variance
    items: Variance
    borrowed: bool  # a side with one run was taken to vary as the other does
    seeds_measured: bool  # False if, on some dataset, neither side has a second run

    @property
    def seed_share(self) -> float:
        """The share of the interval's squared width that is due to seeds. The rest is due to items."""
        whole = _reach(self.seeds, self.items, LEVEL)
        return (self.seeds.reach(LEVEL) / whole) ** 2 if whole else 0.0

    def detectable(self, tests: int = 1) -> float:
        """The least true change that would show four times in five, as one of `tests` tests."""
        return sum(_reach(self.seeds, self.items, level) for level in (1 - ALPHA / tests, 2 * POWER - 1))


def run_difference(baseline: Runs, system: Runs) -> RunDifference:
    """`system` minus `baseline`. Each dataset's two sides must come from one call of `bootstrap_runs`."""
    pairs = list(zip(baseline.datasets, system.datasets, strict=True))
    counts = [sorted((len(old.scores), len(new.scores))) for old, new in pairs]
    borrowed = any(fewer == 1 < more for fewer, more in counts)
    measured = all(more > 1 for _, more in counts)
    if not borrowed:
        seeds = summed([baseline.seed_variance, system.seed_variance])
    elif baseline.lined_up and system.lined_up:
        seeds = _seed_variance(baseline.scores, system.scores)
    else:
        seeds = summed((_seed_variance(old.scores, new.scores) for old, new in pairs), 1 / len(pairs))
    items = summed(
        (
            min(old, new, key=lambda each: each.variance.degrees).variance_of(new.draws - old.draws)
            for old, new in pairs
        ),
        1 / len(pairs),
    )
    delta, reach = system.mean - baseline.mean, _reach(seeds, items, LEVEL)
    if math.isnan(delta):
        return RunDifference(delta, delta, delta, delta, delta, seeds, items, borrowed, measured)
    if abs(delta) <= 1e-13 * abs(baseline.mean):
        delta = 0.0  # the same scores, added up in another order
    if reach:
        p_value = _p_value(abs(delta), seeds, items)
    else:
        # Every item of every run moved alike, which leaves the sign test.
        reach = uniform_reach(delta, critical_value(LEVEL, baseline.size - 1), baseline.size)
        p_value = max(2 ** (1 - baseline.size), _LEAST_P) if delta else 1.0
    span = baseline.metric.high - baseline.metric.low
    low, high = max(delta - reach, -span), min(delta + reach, span)
    error = math.sqrt(seeds.value + items.value)
    return RunDifference(delta, low, high, error, p_value, seeds, items, borrowed, measured)


def _seed_variance(first: Floats, second: Floats) -> Variance:
    """The variance of the difference of two means. A side with one run borrows the other's."""
    fewer, more = sorted((first, second), key=len)
    if len(fewer) == 1:
        return Variance(between_runs(more) * (1 + 1 / len(more)), len(more) - 1)
    return summed(Variance(between_runs(each) / len(each), len(each) - 1) for each in (first, second))


def _reach(seeds: Variance, items: Variance, level: float) -> float:
    return math.hypot(seeds.reach(level), items.reach(level))


def _p_value(distance: float, seeds: Variance, items: Variance) -> float:
    """One minus the level at which the interval just touches 0."""
    from scipy.optimize import brentq

    def excess(log_p: float) -> float:
        return _reach(seeds, items, 1 - math.exp(log_p)) - distance

    if excess(math.log(_LEAST_P)) <= 0:
        return _LEAST_P
    return math.exp(brentq(excess, math.log(_LEAST_P), 0)) if excess(0) < 0 else 1.0
