"""Each system against the baseline: the changes, and whether they are real."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from reporter._core.arrays import Ints
from reporter._core.comparison.lineup import Lineup
from reporter._core.evaluation import Evaluation
from reporter._core.findings import Checks
from reporter._core.stats.distributions import ALPHA, critical_value, holm
from reporter._core.stats.paired import FEWEST_PERMUTATIONS, Difference, paired_differences
from reporter._core.stats.run_differences import POWER, RunDifference, run_difference
from reporter._core.stats.runs import Runs, bootstrap_runs

# Scores that do not decide never show their corrected p, so it may be this much coarser and still pass 0.05.
_COARSER = 6


@dataclass(frozen=True, eq=False)
class Contrast(Lineup):
    systems: tuple[Evaluation[Any], ...]  # every run, paired. Runs of one system share its name
    baseline_name: str
    resamples: int
    seed: int
    checks: Checks
    chosen: tuple[str, ...] = ()  # the deciding scores, if they were named
    other_p_values: tuple[float, ...] = ()  # a study's other tests, which Holm's correction also covers

    def sd(self, name: str, key: str) -> float:
        return self.bootstrapped[name][key].sd if len(self.runs[name]) > 1 else math.nan

    @cached_property
    def bootstrapped(self) -> dict[str, dict[str, Runs]]:
        """By system and score key."""
        return self._bootstrap(self.keys)

    def _bootstrap(self, keys: Sequence[str]) -> dict[str, dict[str, Runs]]:
        return bootstrap_runs(self.runs, keys, resamples=self.resamples, seed=self.seed)

    # Tests

    @property
    def tests(self) -> int:
        """How many tests Holm's correction covers."""
        return len(self.primary) * len(self.challengers) + len(self.other_p_values)

    @property
    def permutations(self) -> int:
        return max(self.resamples, FEWEST_PERMUTATIONS)

    @cached_property
    def differences(self) -> dict[tuple[str, str], Difference]:
        """By system and score key. Each is a `RunDifference` where seeds were measured."""
        return self._differences(self.keys, self.bootstrapped if self.has_runs else {}, self.permutations)

    def change(self, name: str, key: str, *, tested: bool = True) -> Difference:
        """One difference, at the cost of that one alone. Without `tested`, p may be NaN."""
        pair = self.pair(name)
        runs = pair._bootstrap([key]) if pair.has_runs else {}
        return pair._differences([key], runs, self.permutations * tested)[name, key]

    def _differences(
        self, keys: Sequence[str], runs: Mapping[str, Mapping[str, Runs]], permutations: int
    ) -> dict[tuple[str, str], Difference]:
        found: dict[tuple[str, str], Difference] = {}
        tests = max(self.tests, len(self.keys) * len(self.challengers) // _COARSER)
        for name in self.challengers:
            own: Mapping[str, Difference]
            if self.seeds_measured(name):
                own = {key: run_difference(runs[self.baseline_name][key], runs[name][key]) for key in keys}
            else:
                own = paired_differences(
                    self.baseline,
                    self[name],
                    keys,
                    resamples=self.resamples,
                    permutations=permutations,
                    seed=self.seed,
                    tests=tests,
                )
            found |= {(name, key): own[key] for key in keys}
        return found

    @property
    def p_values(self) -> dict[tuple[str, str], float]:
        """Of the deciding scores, uncorrected."""
        tests = [(name, key) for name in self.challengers for key in self.primary]
        return {test: self.differences[test].p_value for test in tests}

    @cached_property
    def adjusted(self) -> dict[tuple[str, str], float]:
        own = self.p_values
        corrected = holm(np.array([*own.values(), *self.other_p_values]))
        return dict(zip(own, corrected.tolist(), strict=False))

    def verdict(self, name: str, key: str) -> int:
        """1 if a deciding score is significantly better, −1 if significantly worse, else 0."""
        return self._direction(name, key) if self.adjusted.get((name, key), math.nan) < ALPHA else 0

    def standing(self, name: str, key: str) -> int:
        """As `verdict`, for any score."""
        if key in self.primary:
            return self.verdict(name, key)
        return self._direction(name, key) if self._others_adjusted[name, key] < ALPHA else 0

    @cached_property
    def _others_adjusted(self) -> dict[tuple[str, str], float]:
        """Other headline scores are corrected together over all systems, and so are the rest."""
        found: dict[tuple[str, str], float] = {}
        for keys in (self.keys, self.headline):  # the later correction of a score replaces the earlier
            family = self.distinct(keys)
            for repeat in set(keys).difference(family):
                found |= self._corrected([repeat, *family])
            found |= self._corrected(family)
        return found

    def _corrected(self, keys: Sequence[str]) -> dict[tuple[str, str], float]:
        tests = [(name, key) for key in keys if key not in self.primary for name in self.challengers]
        corrected = holm(np.array([self.differences[test].p_value for test in tests]))
        return dict(zip(tests, corrected.tolist(), strict=True))

    def _direction(self, name: str, key: str) -> int:
        metric = self.metric(key)
        gain = metric.gain(self.differences[name, key].delta)
        return 0 if metric.higher_is_better is None else int(np.sign(gain))

    def keys_with(self, name: str, verdict: int) -> list[str]:
        return [key for key in self.primary if self.verdict(name, key) == verdict]

    def detectable(self, name: str, key: str) -> float:
        """The least true change that this test set would show four times in five."""
        change = self.differences[name, key]
        critical = critical_value(1 - ALPHA / self.tests) + critical_value(2 * POWER - 1)
        size = change.detectable(self.tests) if isinstance(change, RunDifference) else critical * change.error
        # However quiet the other items are, enough must change that tossing coins would not explain it.
        fewest = math.ceil(math.log2(2 * self.tests / ALPHA)) + 2
        least = min(fewest / len(self.baseline), 1.0) * self.metric(key).extent
        return max(size, least) if change.error else 0.0

    # Parts

    def pair(self, name: str) -> Self:
        """The baseline and one other system, with the same deciding scores."""
        systems = (*self.runs[self.baseline_name], *self.runs[name])
        return replace(self, systems=systems, chosen=self.primary, other_p_values=())

    def on_rows(self, rows: Ints) -> Self:
        return replace(self, systems=tuple(run.bare.take(rows) for run in self.systems), other_p_values=())

    def __getstate__(self) -> dict[str, Any]:
        return {member.name: getattr(self, member.name) for member in fields(self)}
