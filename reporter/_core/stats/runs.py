"""A system's runs on one test set or several, and how much their mean varies with seeds and with items."""

import math
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

import numpy as np

from reporter._core.arrays import Floats
from reporter._core.metric import Metric
from reporter._core.stats.clusters import independent_items
from reporter._core.stats.distributions import critical_value
from reporter._core.stats.resampling import (
    DEFAULT_RESAMPLES,
    Bootstrap,
    Units,
    standard_error,
)
from reporter._core.stats.scored import Scored

Name = TypeVar("Name", bound=Hashable)

# In simulations the true bias ran from none of the bootstrap's estimate to about this multiple of it.
_MOST_BIAS = 1.5
_USUAL_ITEMS = 20  # a score's usual spread weighs as much as this many items


class Variance(NamedTuple):
    """An estimated variance, with its degrees of freedom."""

    value: float
    degrees: float

    def reach(self, level: float) -> float:
        """Half the width of the t interval."""
        return critical_value(level, self.degrees) * math.sqrt(self.value) if self.value else 0.0


def summed(terms: Iterable[Variance], weight: float = 1.0) -> Variance:
    """The variance of `weight` times a sum of independent terms, with Welch's degrees of freedom."""
    present = [term for term in terms if term.value > 0]
    total = sum(term.value for term in present)
    if len(present) < 2:
        return Variance(total * weight**2, present[0].degrees if present else math.inf)
    inverse = sum((term.value / total) ** 2 / max(term.degrees, 1) for term in present)
    return Variance(total * weight**2, 1 / inverse)


def between_runs(scores: Floats) -> float:
    """The variance of runs' scores, with n − 1. One run shows none, and rounding noise counts as none."""
    return float(scores.var(ddof=1)) if np.ptp(scores) > 1e-13 * np.abs(scores).max() else 0.0


@dataclass(frozen=True, eq=False)
class DatasetRuns:
    """One score of a system's runs on one test set."""

    scores: Floats  # by run
    draws: Floats  # the mean over runs, by resample of the items
    units: Units
    size: float  # how many independent items the score rests on
    bias: tuple[float, float]  # the least and most by which the true score may exceed the expected one
    variance: Variance  # of the mean, over test sets

    def variance_of(self, draws: Floats) -> Variance:
        return Variance(standard_error(draws, self.units.degrees) ** 2, self.variance.degrees)


@dataclass(frozen=True, eq=False)
class Runs:
    """One score of one system: its mean over runs and, unweighted, over datasets."""

    metric: Metric
    datasets: tuple[DatasetRuns, ...]
    lined_up: bool = True  # run i has the same seed on every dataset

    @property
    def mean(self) -> float:
        return float(np.mean([each.scores.mean() for each in self.datasets]))

    @property
    def count(self) -> int:
        """The number of runs, on the dataset that has fewest."""
        return min(len(each.scores) for each in self.datasets)

    @property
    def scores(self) -> Floats:
        """Each run's score. Empty where seeds do not line up, since no run then covers every dataset."""
        return np.mean([each.scores for each in self.datasets], axis=0) if self.lined_up else np.empty(0)

    @property
    def samples(self) -> list[Floats]:
        """The independent sets of runs whose means are averaged."""
        return [self.scores] if self.lined_up else [each.scores for each in self.datasets]

    @property
    def sd(self) -> float:
        """How much the score varies from run to run. NaN with one run."""
        if self.count < 2 or math.isnan(self.mean):
            return math.nan
        return math.sqrt(sum(map(between_runs, self.samples))) / len(self.samples)

    @property
    def seed_variance(self) -> Variance:
        terms = [Variance(between_runs(each) / len(each), len(each) - 1) for each in self.samples]
        return summed(terms, 1 / len(terms))

    @property
    def item_variance(self) -> Variance:
        return summed((each.variance for each in self.datasets), 1 / len(self.datasets))

    @property
    def size(self) -> float:
        sizes = [each.size for each in self.datasets]
        return sizes[0] if len(sizes) == 1 else len(sizes) ** 2 / sum(1 / size for size in sizes)

    @property
    def bias(self) -> list[float]:
        return list(np.mean([each.bias for each in self.datasets], axis=0).tolist())


def bootstrap_runs(
    systems: Mapping[Name, Sequence[Scored]],
    keys: Collection[str] | None = None,
    *,
    resamples: int = DEFAULT_RESAMPLES,
    seed: int = 0,
) -> dict[Name, dict[str, Runs]]:
    """Each system's runs by score key, from one pass over the runs with the same draws of items for all.

    Every run must hold the same items in the same order. `keys` defaults to the scores that all have.
    """
    everyone = [run for runs in systems.values() for run in runs]
    first = everyone[0]
    found: dict[Name, dict[str, Runs]] = {name: {} for name in systems}
    for part in first.parts:
        asked = [key for key in part.keys if keys is None or key in keys]
        wanted = [key for key in asked if all(key in run.scores for run in everyone)]
        if not wanted:
            continue
        rng = np.random.default_rng(seed)
        bootstrap = Bootstrap.draw(Units.deal(first, part.width, rng), resamples, rng)
        for name, runs in systems.items():
            sums = np.zeros((len(wanted), resamples))
            for run in runs:
                draws = bootstrap.scores(next(each for each in run.parts if wanted[0] in each.keys))
                sums += [draws[key] for key in wanted]
            for key, total in zip(wanted, sums, strict=True):
                found[name][key] = _runs(runs, key, total / len(runs), bootstrap.units)
    return found


def _runs(runs: Sequence[Scored], key: str, draws: Floats, units: Units) -> Runs:
    metric, scores = runs[0].metric(key), np.array([run.scores[key] for run in runs])
    mean, error = float(scores.mean()), standard_error(draws, units.degrees)
    items = max(float(np.mean([run.sample_size(key) for run in runs])), 1)
    size = min(items, independent_items(runs[0]))
    shift = _MOST_BIAS * (mean - float(np.nanmean(draws))) if metric.biased and error else 0.0
    shifts = 0.0, shift, float(np.mean([run.shortfall(key) for run in runs]))
    bias = min(shifts), max(shifts)
    value = error**2
    if metric.usual_spread and error:
        usual = metric.usual_spread(mean) ** 2 / items
        value = max(value, (size * value + _USUAL_ITEMS * usual) / (size + _USUAL_ITEMS))
    variance = Variance(value, min(units.degrees, items - 1))
    return Runs(metric, (DatasetRuns(scores, draws, units, size, bias, variance),))


def mean_over_datasets(datasets: Sequence[Runs], seeds: Sequence[Sequence[Hashable]]) -> Runs:
    """The unweighted mean of one system's scores. `seeds` names each dataset's runs, in their order.

    Runs line up where every dataset has the same seeds. A run whose seed is unknown has None.
    """
    parts = [part for each in datasets for part in each.datasets]
    order = list(seeds[0])
    named = None not in order and len(set(order)) == len(order)
    if named and all(len(each) == len(order) and set(each) == set(order) for each in seeds):
        ordered = (
            replace(part, scores=part.scores[[list(own).index(seed) for seed in order]])
            for part, own in zip(parts, seeds, strict=True)
        )
        return Runs(datasets[0].metric, tuple(ordered))
    lined_up = len(parts) == 1 or all(len(part.scores) == 1 for part in parts)
    return Runs(datasets[0].metric, tuple(parts), lined_up)
