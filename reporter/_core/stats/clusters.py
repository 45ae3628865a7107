"""How much items that come in clusters can tell."""

import math

import numpy as np

from reporter._core.arrays import Bools, Floats, Ints, ratio
from reporter._core.stats.distributions import LEVEL, critical_value, score_interval, two_sided_p
from reporter._core.stats.scored import Scored


def effective_count(sizes: Ints) -> float:
    """How many clusters of equal size would say as much as clusters of these sizes."""
    return float(sizes.sum() ** 2 / (sizes.astype(float) ** 2).sum())


def independent_items(evaluation: Scored) -> float:
    """The number of items or, where they come in clusters, the effective number of those."""
    clusters = evaluation.clusters
    return len(evaluation) if clusters is None else effective_count(np.bincount(clusters))


def independent_groups(evaluation: Scored) -> int:
    """The number of clusters or, without any, of items."""
    return len(evaluation) if evaluation.clusters is None else int(evaluation.clusters.max()) + 1


def clustered_wilson(hits: Ints, trials: Ints) -> tuple[Floats, Floats]:
    """Wilson's 95% interval for each column of (clusters, columns) counts, on its effective sample size."""
    total = trials.sum(axis=0).astype(float)
    share = ratio(hits.sum(axis=0), total, np.nan)
    clusters = np.maximum(ratio(total**2, (trials.astype(float) ** 2).sum(axis=0)), 1)
    degrees = np.maximum(clusters - 1, 1)
    variance = ratio(((hits - share * trials) ** 2).sum(axis=0), total**2) * clusters / degrees
    size = np.maximum(np.minimum(ratio(share * (1 - share), variance), total), clusters)
    # Where clusters show no spread, as when all are right, `size` is their number and needs no t.
    critical = [critical_value(LEVEL, each) for each in np.where(variance > 0, degrees, np.inf)]
    low, high = score_interval(share, size, np.array(critical))
    return low, high


def gap_p_value(values: Floats, inside: Bools, clusters: Ints) -> float:
    """A t test, with cluster-robust errors, that the mean inside a mask equals the mean outside."""
    sides = (inside, ~inside)
    counts = [effective_count(np.bincount(clusters[side])) for side in sides]
    influence = np.zeros(len(values))
    for side, count, sign in zip(sides, counts, (1, -1), strict=True):
        residuals = values[side] - values[side].mean()
        influence[side] = sign * residuals / len(residuals) * math.sqrt(count / (count - 1))
    error = float(np.linalg.norm(np.bincount(clusters, influence)))
    gap = float(values[inside].mean() - values[~inside].mean())
    # A few clusters can agree by luck, so those inside are taken to vary at least as much as those outside.
    outside = float(np.linalg.norm(np.bincount(clusters, influence * ~inside)))
    error = max(error, outside * math.sqrt(counts[1] / counts[0]))
    return two_sided_p(gap / error if error else math.inf, min(counts) - 1)
