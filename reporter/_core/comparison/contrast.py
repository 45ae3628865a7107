"""Each system against the baseline: the changes, and whether they are real."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from reporter._core.analysis import Analysis
from reporter._core.arrays import Floats, Ints
from reporter._core.evaluation import Evaluation
from reporter._core.findings import Checks
from reporter._core.slices import Slicing
from reporter._core.stats.distributions import ALPHA, critical_value, holm
from reporter._core.stats.intervals import too_few
from reporter._core.stats.paired import Difference, paired_differences

POWER = 0.8
_FEWEST_PERMUTATIONS = 4000  # fewer would let the seed decide verdicts near 0.05
_PERMUTATIONS_PER_TEST = 250  # so that the least corrected p is about 0.004
_TIE = 1e-12


@dataclass(frozen=True, eq=False)
class Contrast:
    systems: tuple[Evaluation[Any], ...]  # paired, each with a name
    baseline_name: str
    resamples: int
    seed: int
    checks: Checks

    @cached_property
    def analyses(self) -> dict[str, Analysis]:
        return {system.context.name: Analysis(system, self.checks) for system in self.systems}

    def __getitem__(self, name: str) -> Evaluation[Any]:
        return self.analyses[name].evaluation

    @property
    def baseline(self) -> Evaluation[Any]:
        return self[self.baseline_name]

    @property
    def slicings(self) -> dict[str, Slicing]:
        return self.analyses[self.baseline_name].slicings

    @property
    def challengers(self) -> list[str]:
        return [name for name in self.analyses if name != self.baseline_name]

    @cached_property
    def keys(self) -> tuple[str, ...]:
        return tuple(key for key in self.baseline.scores if all(key in each.scores for each in self.systems))

    @cached_property
    def headline(self) -> tuple[str, ...]:
        return tuple(key for key in self.baseline.headline if key in self.keys)

    @property
    def tests(self) -> int:
        return len(self.headline) * len(self.challengers)

    @property
    def permutations(self) -> int:
        return max(self.resamples, _FEWEST_PERMUTATIONS, _PERMUTATIONS_PER_TEST * self.tests)

    def differences_for(self, name: str, keys: Sequence[str]) -> dict[str, Difference]:
        return paired_differences(
            self.baseline,
            self[name],
            keys,
            resamples=self.resamples,
            permutations=self.permutations,
            seed=self.seed,
        )

    @cached_property
    def differences(self) -> dict[tuple[str, str], Difference]:
        """By system and score key."""
        found = {name: self.differences_for(name, self.keys) for name in self.challengers}
        return {(name, key): found[name][key] for name in found for key in self.keys}

    @cached_property
    def adjusted(self) -> dict[tuple[str, str], float]:
        family = [(name, key) for name in self.challengers for key in self.headline]
        corrected = holm(np.array([self.differences[test].p_value for test in family]))
        return dict(zip(family, corrected.tolist(), strict=True))

    def verdict(self, name: str, key: str) -> int:
        """1 if significantly better, −1 if significantly worse, else 0."""
        metric = self.baseline.metric(key)
        if metric.higher_is_better is None or not self.adjusted.get((name, key), math.nan) < ALPHA:
            return 0
        return int(np.sign(metric.gain(self.differences[name, key].delta)))

    def keys_with(self, name: str, verdict: int) -> list[str]:
        return [key for key in self.headline if self.verdict(name, key) == verdict]

    def distinct(self, keys: Sequence[str]) -> list[str]:
        """Without the scores that, for every system, merely repeat another of them."""
        repeats = [
            key
            for key, original in self.baseline.may_repeat.items()
            if original in keys and all(each.scores[key] == each.scores[original] for each in self.systems)
        ]
        return [key for key in keys if key not in repeats]

    def detectable(self, name: str, key: str) -> float:
        """The least true change that this test set would show four times in five."""
        critical = critical_value(1 - ALPHA / self.tests) + critical_value(2 * POWER - 1)
        error = self.differences[name, key].error
        # However quiet the other items are, enough must change that tossing coins would not explain it.
        fewest = math.ceil(math.log2(2 * self.tests / ALPHA)) + 2
        return max(critical * error, min(fewest / len(self.baseline), 1.0)) if error else 0.0

    def too_few(self, key: str) -> bool:
        return any(too_few(each, key) for each in self.systems)

    @cached_property
    def item_gains(self) -> dict[str, Floats]:
        """By system, how much better each item is than under the baseline."""
        before = self.baseline.item_quality()[1]
        gains = {name: self[name].item_quality()[1] - before for name in self.challengers}
        return {name: np.where(np.abs(gain) > _TIE, gain, 0.0) for name, gain in gains.items()}

    def moved(self, name: str, direction: int) -> Ints:
        """The items that got better (1) or worse (−1), those that moved most first."""
        gains = self.item_gains[name] * direction
        rows = np.flatnonzero(gains > 0)
        return rows[np.argsort(-gains[rows], kind="stable")]

    def record(self, name: str) -> tuple[int, int, int]:
        """Wins, ties and losses."""
        gains = self.item_gains[name]
        wins, losses = int(np.count_nonzero(gains > 0)), int(np.count_nonzero(gains < 0))
        return wins, len(gains) - wins - losses, losses

    def on_rows(self, rows: Ints) -> Self:
        return replace(self, systems=tuple(system.bare.take(rows) for system in self.systems))

    def __getstate__(self) -> dict[str, Any]:
        return {member.name: getattr(self, member.name) for member in fields(self)}
