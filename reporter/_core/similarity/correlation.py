"""Correlations, with each pair's influence on them."""

import math

import numpy as np

from reporter._core.arrays import Floats, ratio


def is_constant(values: Floats) -> bool:
    return bool(values.min() == values.max())


def _standardized(values: Floats) -> Floats:
    """Mean 0 and variance 1; all 0 for a constant."""
    if is_constant(values):
        return np.zeros(len(values))
    centred = values - values.mean()
    centred = centred / np.abs(centred).max()
    return np.asarray((centred - centred.mean()) / centred.std())


def _mass_below(values: Floats, weights: Floats) -> Floats:
    """For each value, the total weight of the smaller ones plus half that of the equal ones."""
    level = np.unique(values, return_inverse=True)[1]
    mass = np.bincount(level, weights)
    return np.asarray((np.cumsum(mass) - mass / 2)[level])


def percentiles(values: Floats) -> Floats:
    """Mid-ranks, between 0 and 1."""
    return _mass_below(values, np.ones(len(values))) / len(values)


def pearson(first: Floats, second: Floats) -> tuple[float, Floats]:
    if is_constant(first) or is_constant(second):
        return math.nan, np.zeros(len(first))
    x, y = _standardized(first), _standardized(second)
    r = float(np.clip(x @ y / math.sqrt((x @ x) * (y @ y)), -1, 1))
    # By the jackknife, which on a few dozen pairs is truer than the derivative.
    others = len(x) - 1
    spread = np.sqrt(np.maximum(others - x * x, 0) * np.maximum(others - y * y, 0))
    without = np.clip(ratio(others * r - x * y, np.where(spread > 1e-6, spread, 0), r), -1, 1)
    return r, others * (without.mean() - without)


def spearman(first: Floats, second: Floats) -> tuple[float, Floats]:
    ranks = percentiles(first), percentiles(second)
    rho, influence = pearson(*ranks)
    if math.isnan(rho):
        return rho, influence
    # A pair also raises the rank of every pair above it.
    for own, other in (ranks, ranks[::-1]):
        slope = (_standardized(other) - rho * _standardized(own)) / own.std()
        pushed = _mass_below(-own, slope) / len(own)
        influence = influence + pushed - pushed.mean()
    return rho, influence
