"""Confidence intervals for any task's scores. docs/statistics.md gives the method and its coverage."""

import math
from collections.abc import Collection
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from reporter._core.errors import InputError
from reporter._core.evaluation import Evaluation
from reporter._core.metric import Metric
from reporter._core.stats.distributions import LEVEL, critical_value, score_interval
from reporter._core.stats.resampling import DEFAULT_RESAMPLES, Units, check_resampling, standard_error

FEWEST_ITEMS = 10  # below this, reports say "too few to tell"
# In simulations the true bias ran from none of the bootstrap's estimate to about this multiple of it.
_MOST_BIAS = 1.5


class Interval(NamedTuple):
    low: float
    high: float


def too_few(evaluation: Evaluation[Any], key: str) -> bool:
    return min(len(evaluation), evaluation.sample_size(key)) < FEWEST_ITEMS


def intervals(
    evaluation: Evaluation[Any],
    keys: Collection[str] | None = None,
    level: float = LEVEL,
    resamples: int = DEFAULT_RESAMPLES,
    seed: int = 0,
) -> dict[str, Interval]:
    if not isinstance(level, Real) or not 0 < level < 1:
        raise InputError(f"level is {level!r}. Give a share between 0 and 1, such as 0.95.")
    check_resampling(resamples, seed)
    found = {}
    for part in evaluation.parts:
        wanted = [key for key in part.keys if keys is None or key in keys]
        if not wanted:
            continue
        rng = np.random.default_rng(seed)
        units = Units.deal([part], len(evaluation), rng)
        draws = units.bootstrap(resamples, rng)
        for key in wanted:
            metric, score = evaluation.metric(key), evaluation.scores[key]
            error = standard_error(draws[key], len(units))
            shift = score - float(np.nanmean(draws[key])) if metric.biased and error else 0.0
            size = max(evaluation.sample_size(key), 1)
            critical = critical_value(level, min(len(units), size) - 1 if error else math.inf)
            centres = (score, score + _MOST_BIAS * shift)
            lows, highs = zip(
                *(_around(metric, each, error, size, critical) for each in centres), strict=True
            )
            found[key] = Interval(min(*lows, score), max(*highs, score))
    return found


def _around(metric: Metric, centre: float, error: float, size: float, critical: float) -> Interval:
    if math.isnan(centre):
        return Interval(math.nan, math.nan)
    span = metric.high - metric.low
    if math.isinf(span):
        if centre <= 0:
            return Interval(math.nan, math.nan)  # no error was seen, so nothing gives it a scale
        factor = math.exp(critical * error / centre) if error else 1 + critical**2 / size
        return Interval(centre / factor, centre * factor)
    share = min(max((centre - metric.low) / span, 0.0), 1.0)
    variance, binomial = (error / span) ** 2, share * (1 - share)
    # The number of coin tosses that would vary as little as this score does.
    tosses = max(size, binomial / variance) if variance else size
    low, high = score_interval(share, tosses, critical, max(variance - binomial / tosses, 0.0))
    return Interval(metric.low + span * float(low), metric.low + span * float(high))
