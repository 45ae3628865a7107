"""Every per-query score, from the ranks and grades of the retrieved documents that have a gain."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from reporter._core.arrays import Bools, Floats, Ints, offsets_of, owners, places, ratio
from reporter._tasks.ranking.score.settings import RankingSettings

WHOLE_LIST = ("map", "mrr", "ndcg", "r_precision")
AT_CUTOFF = ("map", "mrr", "ndcg", "precision", "recall", "success")
NOT_FOUND = 0


def score_keys(cutoffs: tuple[int, ...]) -> tuple[str, ...]:
    return (*WHOLE_LIST, *(f"{name}@{k}" for name in AT_CUTOFF for k in cutoffs))


def split_key(key: str) -> tuple[str, int | None]:
    name, _, cutoff = key.partition("@")
    return name, int(cutoff) if cutoff else None


@dataclass(frozen=True)
class Graded:
    """Ranks and grades, query after query, with the ranks ascending within each."""

    lengths: Ints
    ranks: Ints
    grades: Ints

    @cached_property
    def queries(self) -> Ints:
        return owners(self.lengths)

    def total(self, values: Floats | Bools, cutoff: int | None = None) -> Floats:
        """The sum of a value over each query's entries down to the cut-off."""
        weights = values if cutoff is None else values * (self.ranks <= cutoff)
        return np.bincount(self.queries, weights, len(self.lengths)).astype(np.float64, copy=False)

    def from_grade(self, level: int) -> "Graded":
        kept = self.grades >= level
        return Graded(self.total(kept).astype(np.int64), self.ranks[kept], self.grades[kept])

    def gains(self, gain: str) -> Floats:
        grades = self.grades.astype(np.float64)
        return grades if gain == "linear" else np.exp2(grades) - 1

    def discounted_gains(self, gain: str) -> Floats:
        return np.asarray(self.gains(gain) / np.log2(self.ranks + 1.0))


@dataclass(frozen=True)
class Hits:
    found: Graded
    ideal: Graded  # every judged document with a gain, best first
    settings: RankingSettings

    @cached_property
    def relevant_found(self) -> Graded:
        return self.found.from_grade(self.settings.relevance_level)

    @cached_property
    def relevant(self) -> Ints:
        """R: how many relevant documents each query has, retrieved or not."""
        return self.ideal.from_grade(self.settings.relevance_level).lengths

    @cached_property
    def all_missed(self) -> Bools:
        """Which queries have relevant documents, none of them retrieved."""
        return np.asarray((self.relevant > 0) & (self.relevant_found.lengths == 0))

    @cached_property
    def first_rank(self) -> Ints:
        found = self.relevant_found
        firsts = np.full(len(found.lengths), NOT_FOUND)
        some = found.lengths > 0
        firsts[some] = found.ranks[offsets_of(found.lengths)[:-1][some]]
        return firsts

    def score(self, key: str) -> Floats:
        """One value per query, for any cut-off."""
        name, k = split_key(key)
        found = self.relevant_found
        if name == "ndcg":
            return ratio(self.found.total(self._discounted, k), self.ideal_dcg(k))
        if name == "map":
            return ratio(found.total(self._precisions, k), self.relevant)
        if name == "r_precision":
            return ratio(found.total(found.ranks <= self.relevant[found.queries]), self.relevant)
        if name in ("mrr", "success"):
            first = self.first_rank if k is None else self.first_rank * (self.first_rank <= k)
            return ratio(1.0, first) if name == "mrr" else (first != NOT_FOUND).astype(np.float64)
        return ratio(found.total(found.ranks > 0, k), k if name == "precision" else self.relevant)

    def mean(self, key: str) -> float:
        return float(self.score(key).mean())

    def ideal_dcg(self, k: int | None) -> Floats:
        return self.ideal.total(self._ideal_discounted, k)

    def reranked(self) -> Self:
        """The same documents in their best order."""
        found = self.found
        grades = found.grades[np.lexsort((-found.grades, found.queries))]
        return replace(self, found=Graded(found.lengths, places(found.lengths) + 1, grades))

    def perfect(self) -> Self:
        """Every document with a gain retrieved, in the best order."""
        return replace(self, found=self.ideal)

    def with_ties(self, first: Ints, last: Ints, *, best: bool) -> Self:
        """The best or worst order of equal scores. Each hit's tie spans the ranks `first` to `last`."""
        found = self.found
        begins = np.ones(len(first), dtype=bool)
        begins[1:] = (first[1:] != first[:-1]) | (found.queries[1:] != found.queries[:-1])
        sizes = np.diff(np.flatnonzero(begins), append=len(first))
        grades = found.grades[np.lexsort((-found.grades if best else found.grades, owners(sizes)))]
        ranks = (first if best else last - np.repeat(sizes, sizes) + 1) + places(sizes)
        return replace(self, found=Graded(found.lengths, ranks, grades))

    @cached_property
    def _precisions(self) -> Floats:
        return (places(self.relevant_found.lengths) + 1.0) / self.relevant_found.ranks

    @cached_property
    def _discounted(self) -> Floats:
        return self.found.discounted_gains(self.settings.gain)

    @cached_property
    def _ideal_discounted(self) -> Floats:
        return self.ideal.discounted_gains(self.settings.gain)
