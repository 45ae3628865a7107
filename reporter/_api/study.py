"""Review a whole experiment: systems, datasets, seeds and checkpoints."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import pandas as pd

from reporter._api.comparison import Comparison
from reporter._api.presentable import Presentable
from reporter._api.results import Result, check_results, result_of
from reporter._core.comparison.building import baseline_among, primary_keys
from reporter._core.errors import InputError
from reporter._core.findings import Finding
from reporter._core.stats.resampling import check_resampling
from reporter._core.study.checks import study_findings
from reporter._core.study.experiment import Experiment
from reporter._core.study.grid import Grid
from reporter._core.study.measures import deciding_keys
from reporter._core.study.table import study_rows
from reporter._core.wording import counted, listed, quoted
from reporter._engine.progress import showing_progress
from reporter._messages import msg
from reporter._render.records import findings_of
from reporter._storage.files import PathLike
from reporter._tasks.registry import task_named


class Study(Presentable):
    """Systems over datasets, seeds and training steps, made by `study`. Immutable and picklable."""

    __module__ = "reporter"
    __iter__ = None  # or Python would iterate by asking for study[0]
    _notebook_tables: ClassVar = {"table": msg("Every score")}

    def __init__(self, experiment: Experiment, /) -> None:
        self._experiment = experiment

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Each system's verdict, the datasets on which it got worse, and any doubts about the runs."""
        with showing_progress("Resampling"):
            return findings_of(study_findings(self._experiment))

    def table(self) -> pd.DataFrame:
        """A row for every dataset, system, step and score, and `(mean)` rows where a mean is fair.

        `score` is the mean over `runs`, and `sd` their standard deviation. `delta` is the change from the
        baseline, with its 95% interval from `low` to `high`. Only the deciding scores at each system's last
        step have `p_adjusted`. A missing result has 0 runs and no score.
        """
        with showing_progress("Resampling"):
            return pd.DataFrame(study_rows(self._experiment))

    def __getitem__(self, dataset: str) -> Any:
        """One dataset's `Comparison` at the last steps, with the study's verdicts.

        With nothing to compare, it is the dataset's only result, or a `Study` of its runs.
        """
        experiment, name = self._experiment, "" if dataset is None else str(dataset)
        if name not in experiment.grid.datasets:
            known = listed([quoted(each) if each else "None" for each in experiment.grid.datasets], 12)
            raise KeyError(f"The study has no dataset {quoted(name)}. Choose from {known}.")
        with showing_progress("Resampling"):
            if name in experiment.tested:
                return Comparison(experiment.tested[name])
        first, *others = runs = experiment.grid.datasets[name]
        if not others:
            return result_of(first)
        baseline, keys = experiment.contrasts[name].baseline_name, tuple(experiment.deciding[name])
        return Study(replace(experiment, grid=Grid(tuple(runs)), baseline_name=baseline, primary=keys))

    def save(self, path: PathLike, texts: bool = True) -> None:
        """Write a `.result` file for `load`. With `texts=False` it holds no item text."""
        from reporter._storage.archive import save

        save(self._experiment, path, texts=texts)

    @property
    def _subject(self) -> Experiment:
        return self._experiment

    def __repr__(self) -> str:
        grid = self._experiment.grid
        sizes = counted(len(grid.systems), "system"), counted(len(grid.datasets), "dataset")
        return f"<Study of {sizes[0]} on {sizes[1]}, from {counted(len(grid.runs), 'result')}>"


def study(
    results: Iterable[Result],
    *,
    baseline: str | None = None,
    primary: str | Sequence[str] | None = None,
    resamples: int = 1000,
    seed: int = 0,
) -> Study:
    """Review systems over datasets, seeds and training steps.

    Each result's `name` is its system, and its `info` may give `dataset`, `seed` and `step`. The baseline is
    the first system unless named. `primary` names the scores that decide; by default, each dataset's first
    headline score. The verdict is on their mean over datasets, at each system's last step.
    """
    members = [] if isinstance(results, Result | Mapping) else list(results)
    if not members:
        raise InputError(
            "study needs a list of results. Give each a name, and its dataset, seed and step in info."
        )
    check_results(members, "study")
    check_resampling(resamples, seed)
    grid, keys = Grid.of([result._evaluation for result in members]), primary_keys(primary)
    deciding_keys(grid, keys)  # refuses a wrong key now, not when the study is first shown
    checks = {run.task: task_named(run.task).checks for run in grid.runs}
    return Study(
        Experiment(grid, baseline_among(grid.systems, baseline), keys, int(resamples), int(seed), checks)
    )
