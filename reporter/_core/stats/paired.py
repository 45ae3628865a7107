"""Is the difference between two systems on the same items real?"""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from reporter._core.evaluation import Evaluation
from reporter._core.stats.distributions import LEVEL, critical_value
from reporter._core.stats.resampling import Units, standard_error


@dataclass(frozen=True)
class Difference:
    delta: float
    low: float
    high: float
    error: float
    p_value: float


def paired_differences(
    baseline: Evaluation[Any],
    system: Evaluation[Any],
    keys: Collection[str],
    *,
    resamples: int,
    permutations: int,
    seed: int,
) -> dict[str, Difference]:
    """A paired bootstrap interval and a two-sided paired permutation test for each key.

    With no permutations, p is NaN.
    """
    counterparts = {part.keys: part for part in system.parts}
    found = {}
    for part in baseline.parts:
        wanted = [key for key in part.keys if key in keys]
        if not wanted:
            continue
        rng = np.random.default_rng(seed)
        pair = [part, counterparts[part.keys]]
        units = Units.deal(pair, len(baseline), rng)
        draws = units.bootstrap(resamples, rng)
        exchangeable = [each.exchangeable() for each in pair] if permutations else pair
        swappable = units if exchangeable[0] is part else Units.deal(exchangeable, len(baseline), rng)
        observed, swapped = swappable.observed(), swappable.swapped(max(permutations, 1), rng)
        for key in wanted:
            delta = system.scores[key] - baseline.scores[key]
            if math.isnan(delta):
                found[key] = Difference(*[math.nan] * 5)
                continue
            # Ties count, within rounding, and so does the observed split: p is never 0.
            slack = 1e-11 * max(abs(baseline.scores[key]), abs(system.scores[key]), 1e-3)
            milder = np.count_nonzero(np.abs(swapped[key]) < abs(observed[key][0]) - slack)
            p_value = (permutations - int(milder) + 1) / (permutations + 1) if permutations else math.nan
            error = standard_error(draws[key], len(units))
            critical = critical_value(
                LEVEL, min(len(units), baseline.sample_size(key), system.sample_size(key)) - 1
            )
            # When every item moves by the same amount, allow for a few unseen ones that do not.
            reach = critical * error if error else abs(delta) * critical**2 / (len(baseline) + critical**2)
            metric = baseline.metric(key)
            span = metric.high - metric.low
            found[key] = Difference(
                delta, max(delta - reach, -span), min(delta + reach, span), error, p_value
            )
    return found
