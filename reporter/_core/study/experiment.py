"""A study's numbers: the score at each place, its change from the baseline, and the verdicts."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from reporter._core.comparison.building import corrected_together
from reporter._core.comparison.contrast import Contrast
from reporter._core.findings import Checks
from reporter._core.metric import Metric
from reporter._core.slices import Slicing, slicings
from reporter._core.stats.distributions import ALPHA, holm
from reporter._core.stats.paired import Difference
from reporter._core.stats.run_differences import RunDifference, run_difference
from reporter._core.stats.runs import Runs, bootstrap_runs, mean_over_datasets
from reporter._core.study.grid import MEAN, Grid, Place, seeds_of
from reporter._core.study.measures import Measure, deciding_keys, measures_of, shared_keys


@dataclass(frozen=True)
class Outcome:
    """A system against the baseline on one deciding score, each at its last step."""

    dataset: str  # or MEAN
    system: str
    key: str
    metric: Metric
    before: Runs
    after: Runs
    change: Difference
    spread: RunDifference  # how much of the uncertainty is due to seeds, and how much to items
    p_adjusted: float
    too_few: bool  # items for an interval to mean much

    @property
    def gain(self) -> float:
        return self.metric.gain(self.change.delta)

    @property
    def verdict(self) -> int:
        """1 if significantly better, −1 if significantly worse, else 0."""
        return int(np.sign(self.gain)) if self.p_adjusted < ALPHA else 0

    @property
    def overruled(self) -> bool:
        """Whether it has no verdict although its interval leaves out 0."""
        return not self.verdict and not self.too_few and self.change.low * self.change.high > 0


@dataclass(frozen=True, eq=False)
class Experiment:
    grid: Grid
    baseline_name: str
    primary: tuple[str, ...]  # as the user named them; empty for the default
    resamples: int
    seed: int
    checks: Mapping[str, Checks]  # by task

    @cached_property
    def challengers(self) -> list[str]:
        return [name for name in self.grid.systems if name != self.baseline_name]

    @cached_property
    def measures(self) -> list[Measure]:
        return measures_of(self.grid, deciding_keys(self.grid, self.primary))

    @cached_property
    def deciding(self) -> dict[str, dict[str, Metric]]:
        """The scores that have verdicts, by dataset and key. `MEAN` comes last."""
        found: dict[str, dict[str, Metric]] = {}
        for measure in self.measures:
            for dataset, key in measure.keys.items():
                found.setdefault(dataset, {})[key] = measure.metrics[dataset]
        return found

    @cached_property
    def keys(self) -> dict[str, Sequence[str]]:
        """Every score, by dataset."""
        return {**{name: list(keys) for name, keys in self.deciding.items()}, **shared_keys(self.grid)}

    @property
    def whole(self) -> str | None:
        """What the study's verdict is on: the mean, the only dataset, or nothing if no mean is fair."""
        first, *others = self.grid.datasets
        return first if not others else MEAN if MEAN in self.deciding else None

    @cached_property
    def slicings(self) -> dict[str, Slicing]:
        return {
            name: each for runs in self.grid.datasets.values() for name, each in slicings(runs[0]).items()
        }

    @cached_property
    def scores(self) -> dict[Place, dict[str, Runs]]:
        """By place and key. A mean that lacks one of its datasets is absent."""
        grid = self.grid
        found: dict[Place, dict[str, Runs]] = {}
        for dataset in grid.datasets:
            own = {place: runs for place, runs in grid.cells.items() if place.dataset == dataset}
            found |= bootstrap_runs(own, resamples=self.resamples, seed=self.seed)
        for place in (place for system in grid.systems for place in grid.curves[MEAN, system]):
            parts = grid.averaged(place)
            if MEAN in self.deciding and all(part in found for part in parts):
                seeds = [seeds_of(grid.cells[part]) for part in parts]
                found[place] = {
                    each.keys[MEAN]: mean_over_datasets(
                        [found[part][each.keys[part.dataset]] for part in parts], seeds
                    )
                    for each in self.measures
                    if MEAN in each.keys
                }
        return found

    def final(self, dataset: str, system: str, key: str) -> Runs | None:
        return self.scores.get(self.grid.last(dataset, system), {}).get(key)

    @cached_property
    def contrasts(self) -> dict[str, Contrast]:
        """By dataset, the systems at their last steps. Where the baseline is missing, the first stands in."""
        found = {}
        for dataset in self.grid.datasets:
            systems = self.grid.final_runs(dataset)
            runs = tuple(run for own in systems.values() for run in own)
            baseline = self.baseline_name if self.baseline_name in systems else next(iter(systems))
            keys = tuple(self.deciding[dataset])
            found[dataset] = Contrast(
                runs, baseline, self.resamples, self.seed, self.checks[runs[0].task], keys
            )
        return found

    @cached_property
    def tested(self) -> dict[str, Contrast]:
        """The contrasts with the baseline, under one correction over datasets and systems."""
        found = {
            dataset: each
            for dataset, each in self.contrasts.items()
            if each.baseline_name == self.baseline_name and each.challengers
        }
        return dict(zip(found, corrected_together(list(found.values())), strict=True))

    def too_few(self, dataset: str, key: str) -> bool:
        return dataset != MEAN and self.contrasts[dataset].too_few(key)

    def change(self, place: Place, key: str) -> Difference | None:
        """From the baseline: at the same step or, for a system's last step, at the baseline's last."""
        curve = self.grid.curves[place.dataset, self.baseline_name]
        is_last = place == self.grid.last(place.dataset, place.system)
        unstepped = len(curve) == 1 and curve[0].step is None
        before = curve[-1] if is_last or unstepped else place._replace(system=self.baseline_name)
        if place.system == self.baseline_name or before not in self.scores or place not in self.scores:
            return None
        if is_last and place.dataset != MEAN:
            return self.tested[place.dataset].differences[place.system, key]
        return run_difference(self.scores[before][key], self.scores[place][key])

    @cached_property
    def outcomes(self) -> dict[tuple[str, str, str], Outcome]:
        """By dataset, system and key. Holm's correction covers the means apart from the datasets."""
        changes = {
            (dataset, system, key): change
            for dataset, keys in self.deciding.items()
            for system in self.challengers
            for key in keys
            if (change := self.change(self.grid.last(dataset, system), key)) and not math.isnan(change.delta)
        }
        means = {test: change.p_value for test, change in changes.items() if test[0] == MEAN}
        adjusted = dict(zip(means, holm(np.array(list(means.values()))).tolist(), strict=True))
        found = {}
        for test, change in changes.items():
            dataset, system, key = test
            before, after = (
                self.scores[self.grid.last(dataset, name)][key] for name in (self.baseline_name, system)
            )
            spread = change if isinstance(change, RunDifference) else run_difference(before, after)
            p_adjusted = adjusted[test] if dataset == MEAN else self.tested[dataset].adjusted[system, key]
            found[test] = Outcome(
                *test,
                self.deciding[dataset][key],
                before,
                after,
                change,
                spread,
                p_adjusted,
                self.too_few(dataset, key),
            )
        return found

    def overall(self, system: str) -> list[Outcome]:
        """The outcomes that make the system's verdict."""
        return [
            each for each in self.outcomes.values() if (each.system, each.dataset) == (system, self.whole)
        ]

    def by_dataset(self, system: str) -> list[Outcome]:
        """The datasets' own outcomes, where there are several datasets."""
        own = (each for each in self.outcomes.values() if each.system == system)
        return [each for each in own if each.dataset not in (MEAN, self.whole)]

    def __getstate__(self) -> dict[str, Any]:
        return {member.name: getattr(self, member.name) for member in fields(self)}
