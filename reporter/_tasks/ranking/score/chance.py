"""What a random order of each query's list scores on average, exactly."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reporter._core.arrays import Floats, Ints, ratio
from reporter._tasks.ranking.score.hits import Hits, split_key


@dataclass(frozen=True)
class Chance:
    hits: Hits
    sizes: Ints  # the length of each list

    def mean(self, key: str) -> float:
        """The expected `map`, or `mrr`, `ndcg`, `precision`, `recall` or `success` at any cut-off."""
        name, k = split_key(key)
        if name in ("mrr", "success"):
            shares = self.first_rank_shares[:k]
            return float(shares.sum() if name == "success" else shares @ (1 / self._ranks[:k]))
        return float(self._per_query(name, k).mean())

    @cached_property
    def first_rank_shares(self) -> Floats:
        """The expected share of the queries whose first relevant document is at rank 1, 2, ..."""
        shares = np.zeros(len(self._ranks))
        base = len(shares) + 1
        kinds, counts = np.unique(self.sizes.astype(np.int64) * base + self._found, return_counts=True)
        for size, relevant, count in zip(*np.divmod(kinds, base), counts, strict=True):
            remaining = size - np.arange(size)
            none_yet = np.cumprod(np.maximum(remaining - relevant, 0) / remaining)
            shares[:size] -= count * np.diff(none_yet, prepend=1.0)
        return shares / len(self.sizes)

    def _per_query(self, name: str, k: int | None) -> Floats:
        hits, sizes, found = self.hits, self.sizes, self._found
        depth = sizes if k is None else np.minimum(sizes, k)
        if name == "ndcg":
            mean_gain = ratio(hits.found.total(hits.found.gains(hits.settings.gain)), sizes)
            return ratio(mean_gain * _running(1 / np.log2(self._ranks + 1))[depth], hits.ideal_dcg(k))
        if name == "map":
            # A relevant document at rank r has each of the others above it with chance (r − 1)/(n − 1).
            harmonic = _running(1 / self._ranks)[depth]
            precisions = harmonic + ratio(found - 1, sizes - 1) * (depth - harmonic)
            return ratio(ratio(found, sizes) * precisions, hits.relevant)
        return ratio(ratio(found, sizes) * depth, k if name == "precision" else hits.relevant)

    @property
    def _found(self) -> Ints:
        return self.hits.relevant_found.lengths

    @cached_property
    def _ranks(self) -> Floats:
        return np.arange(1.0, self.sizes.max() + 1)


def _running(values: Floats) -> Floats:
    return np.concatenate([[0.0], np.cumsum(values)])
