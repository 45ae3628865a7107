"""The bars of the rank histogram."""

from dataclasses import dataclass

import numpy as np

from reporter._core.arrays import Ints
from reporter._messages import (
    Message,
    Text,
    msg,
)
from reporter._tasks.ranking.score.evaluation import CandidatesEvaluation, RankingEvaluation
from reporter._tasks.ranking.score.hits import NOT_FOUND

_MOST_BARS = 10  # with one for each rank and system
_TOPS = (1, 2, 3, 5, 10, 100)


@dataclass(frozen=True)
class Buckets:
    tops: tuple[int, ...]  # each bucket's last rank
    absent: Message | None  # the name of a last bucket, for queries with no first relevant rank

    @classmethod
    def of(cls, *evaluations: RankingEvaluation) -> "Buckets":
        depth = max(1, *(int(evaluation.retrieved.max()) for evaluation in evaluations))
        fits = depth * len(evaluations) <= _MOST_BARS
        tops = range(1, depth) if fits else (top for top in _TOPS if top < depth)
        absent: Message | None = msg("not found")
        if isinstance(evaluations[0], CandidatesEvaluation):
            # Translators: a bar for the queries that have no relevant candidate.
            absent = None if evaluations[0].hits.relevant.all() else msg("no answer")
        return cls((*tops, depth), absent)

    @property
    def labels(self) -> tuple[Text, ...]:
        firsts = (1, *(top + 1 for top in self.tops[:-1]))
        ranges: list[Text] = [
            msg("over {rank}", rank=_TOPS[-1])
            if first > _TOPS[-1]
            else str(top)
            if first == top
            else f"{first}–{top}"
            for first, top in zip(firsts, self.tops, strict=True)
        ]
        return (*ranges, self.absent) if self.absent else tuple(ranges)

    def codes(self, first_ranks: Ints) -> Ints:
        return np.where(first_ranks == NOT_FOUND, len(self.tops), np.searchsorted(self.tops, first_ranks))

    def counts(self, first_ranks: Ints) -> Ints:
        return np.bincount(self.codes(first_ranks), minlength=len(self.labels))
