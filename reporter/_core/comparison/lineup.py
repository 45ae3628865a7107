"""The compared systems, each with its runs on the same items: their scores, and how each item changed."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from reporter._core.analysis import Analysis
from reporter._core.arrays import Floats, Ints
from reporter._core.evaluation import Evaluation
from reporter._core.findings import Checks, Observation
from reporter._core.metric import Metric
from reporter._core.patterns.search import Search, search
from reporter._core.slices import Slicing
from reporter._core.stats.intervals import too_few
from reporter._core.suspects import Suspects

_TIE = 1e-12
_MOST_ADDED = 4  # outside scores that a summary shows beside a task's own


class Lineup:
    """The part of a `Contrast` that needs no resampling."""

    systems: tuple[Evaluation[Any], ...]
    baseline_name: str
    checks: Checks
    chosen: tuple[str, ...]

    # Systems and runs

    @cached_property
    def runs(self) -> dict[str, list[Evaluation[Any]]]:
        grouped: dict[str, list[Evaluation[Any]]] = {}
        for run in self.systems:
            grouped.setdefault(run.context.name, []).append(run)
        return grouped

    @property
    def has_runs(self) -> bool:
        return len(self.systems) > len(self.runs)

    def seeds_measured(self, name: str) -> bool:
        return len(self.runs[name]) > 1 or len(self.runs[self.baseline_name]) > 1

    @cached_property
    def analyses(self) -> dict[str, Analysis]:
        """Of each system's median run, which stands for it wherever one output must be shown."""
        key = self.primary[0]
        middles = {
            name: runs[int(np.argsort([run.scores[key] for run in runs], kind="stable")[len(runs) // 2])]
            for name, runs in self.runs.items()
        }
        return {name: Analysis(run, self.checks) for name, run in middles.items()}

    @cached_property
    def run_findings(self) -> dict[str, list[tuple[Observation, ...]]]:
        """By system, the findings of each run's own report, the median run's first."""
        return {
            name: [
                analysis.observations,
                *(
                    Analysis(run, self.checks).observations
                    for run in self.runs[name]
                    if run is not self[name]
                ),
            ]
            for name, analysis in self.analyses.items()
        }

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
        return [name for name in self.runs if name != self.baseline_name]

    @cached_property
    def ranked(self) -> list[str]:
        """The challengers, best first by the first deciding score."""
        key = self.primary[0]
        gains = {name: self.metric(key).gain(self.score(name, key)) for name in self.challengers}
        return sorted(gains, key=lambda name: math.inf if math.isnan(gains[name]) else -gains[name])

    # Scores

    @cached_property
    def keys(self) -> tuple[str, ...]:
        first = self.runs[self.baseline_name][0]
        return tuple(key for key in first.scores if all(key in each.scores for each in self.systems))

    @cached_property
    def headline(self) -> tuple[str, ...]:
        """The scores that a summary shows, the deciding ones first."""
        outside = self.runs[self.baseline_name][0].outside
        added = list(outside)[:_MOST_ADDED] if len(outside) < len(self.keys) else []
        return tuple(dict.fromkeys([*self.chosen, *self._usual, *added]))

    @property
    def _usual(self) -> tuple[str, ...]:
        return tuple(key for key in self.runs[self.baseline_name][0].headline if key in self.keys)

    @property
    def primary(self) -> tuple[str, ...]:
        """The scores that decide verdicts."""
        return self.chosen or (self._usual[:1] if self.has_runs else self._usual)

    def metric(self, key: str) -> Metric:
        return self.runs[self.baseline_name][0].metric(key)

    def score(self, name: str, key: str) -> float:
        """The mean over the system's runs."""
        return float(np.mean([run.scores[key] for run in self.runs[name]]))

    def distinct(self, keys: Sequence[str]) -> list[str]:
        """Without the scores that, for every system, merely repeat another of them."""
        repeats = [
            key
            for key, original in self.systems[0].may_repeat.items()
            if {key, original} <= set(keys)
            and all(each.scores[key] == each.scores[original] for each in self.systems)
        ]
        return [key for key in keys if key not in repeats]

    def too_few(self, key: str) -> bool:
        return any(too_few(each, key) for each in self.systems)

    # Items

    @cached_property
    def item_metric(self) -> Metric:
        """What items are compared on: the first score named in `primary`, or the task's own measure."""
        return self.baseline.quality_on(next(iter(self.chosen), None))[0]

    def quality(self, run: Evaluation[Any]) -> Floats:
        return run.quality_on(next(iter(self.chosen), None))[1]

    @cached_property
    def qualities(self) -> dict[str, Floats]:
        """By system, each item's score in each run: runs × items."""
        return {name: np.array([self.quality(run) for run in runs]) for name, runs in self.runs.items()}

    @cached_property
    def item_gains(self) -> dict[str, Floats]:
        """By system, how much better each item is than under the baseline, on average over runs."""
        before = self.qualities[self.baseline_name].mean(axis=0)
        return {name: _untied(self.qualities[name].mean(axis=0) - before) for name in self.challengers}

    def scored_gains(self, name: str) -> Floats:
        """As `item_gains`, but NaN where an item has no score."""
        return np.where(np.isnan(self.qualities[name][0]), np.nan, self.item_gains[name])

    def patterns(self, name: str) -> Search | None:
        """Where a system's change from the baseline gathers."""
        if name not in self._searches:
            slicings = self.slicings.values()
            self._searches[name] = search(
                self.baseline, self.scored_gains(name), slicings, self.item_metric, two_sided=True
            )
        return self._searches[name]

    @cached_property
    def _searches(self) -> dict[str, Search | None]:
        return {}

    @cached_property
    def suspects(self) -> Suspects | None:
        return self.baseline.suspects(self.systems)

    def moved(self, name: str, direction: int) -> tuple[Ints, Floats, Floats]:
        """The items that got better (1) or worse (−1), how well the runs agree on each, and by how much."""
        gains = self.item_gains[name] * direction
        rows = np.flatnonzero(gains > 0)
        before, after = (self.qualities[each][:, rows] for each in (self.baseline_name, name))
        gaps = (after - before.mean(axis=0), after.mean(axis=0) - before)
        agreement = direction * np.add(*(np.sign(_untied(gap)).mean(axis=0) for gap in gaps))
        return rows, np.round(agreement, 9), np.round(gains[rows], 9)

    def record(self, name: str) -> tuple[int, int, int]:
        """Wins, ties and losses."""
        signs = np.sign(self.scored_gains(name))
        wins, ties, losses = (int(np.count_nonzero(signs == sign)) for sign in (1, 0, -1))
        return wins, ties, losses


def _untied(gains: Floats) -> Floats:
    return np.where(np.abs(gains) > _TIE, gains, 0.0)
