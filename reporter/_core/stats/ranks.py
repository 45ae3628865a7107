"""Ranks, with ties sharing theirs."""

import numpy as np

from reporter._core.arrays import Floats


def mass_below(values: Floats, weights: Floats) -> Floats:
    """For each value, the total weight of the smaller ones plus half that of the equal ones."""
    level = np.unique(values, return_inverse=True)[1]
    mass = np.bincount(level, weights)
    return np.asarray((np.cumsum(mass) - mass / 2)[level])


def percentiles(values: Floats) -> Floats:
    """Mid-ranks, strictly between 0 and 1."""
    return mass_below(values, np.ones(len(values))) / len(values)
