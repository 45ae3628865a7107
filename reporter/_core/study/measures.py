"""The scores that decide a study, and whether their mean over datasets is fair."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from reporter._core.errors import InputError
from reporter._core.metric import Metric
from reporter._core.study.grid import MEAN, Grid
from reporter._core.wording import listed, quoted
from reporter._messages import msg

MIXED = "mean"  # the key of a mean of different scores


@dataclass(frozen=True)
class Measure:
    """A deciding score on each dataset that has it, and on `MEAN` where a mean is fair."""

    keys: Mapping[str, str]
    metrics: Mapping[str, Metric]
    metric: Metric  # of them all together
    mixed: bool  # the datasets' keys differ


def shared_keys(grid: Grid) -> dict[str, tuple[str, ...]]:
    """By dataset, the scores that all its runs have."""
    return {
        dataset: tuple(key for key in runs[0].scores if all(key in run.scores for run in runs))
        for dataset, runs in grid.datasets.items()
    }


def deciding_keys(grid: Grid, primary: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """By dataset. Datasets of different tasks each take the keys of `primary` that they have."""
    available = shared_keys(grid)
    if not primary:
        single = len(available) == 1 and all(len(runs) == 1 for runs in grid.cells.values())
        return {
            dataset: tuple(key for key in grid.datasets[dataset][0].headline if key in keys)[
                : None if single else 1
            ]
            for dataset, keys in available.items()
        }
    known = list(dict.fromkeys(key for keys in available.values() for key in keys))
    if unknown := [key for key in primary if key not in known]:
        raise InputError(
            f"primary (--primary) {quoted(unknown[0])} is not a score that all runs on a dataset have. "
            f"Choose from {listed(known, 40)}."
        )
    chosen = {dataset: tuple(key for key in primary if key in keys) for dataset, keys in available.items()}
    for dataset, keys in chosen.items():
        if not keys:
            raise InputError(
                f"primary (--primary) names no score of the dataset {quoted(dataset)}. Add one of "
                f"{listed(available[dataset], 40)}."
            )
        if aimless := [key for key in keys if grid.datasets[dataset][0].metric(key).higher_is_better is None]:
            raise InputError(
                f"primary (--primary) {quoted(aimless[0])} is neither better when higher nor when lower, "
                "so it cannot decide. Choose another score."
            )
    return chosen


def measures_of(grid: Grid, deciding: Mapping[str, Sequence[str]]) -> list[Measure]:
    """Each dataset's first deciding score, and then each further one."""
    further = dict.fromkeys(key for keys in deciding.values() for key in keys[1:])
    groups = [
        {dataset: keys[0] for dataset, keys in deciding.items()},
        *({dataset: key for dataset, keys in deciding.items() if key in keys} for key in further),
    ]
    return [_measure(grid, keys) for keys in groups]


def _measure(grid: Grid, keys: dict[str, str]) -> Measure:
    metrics = {dataset: grid.datasets[dataset][0].metric(key) for dataset, key in keys.items()}
    (whole, *_), (key, *others) = metrics.values(), dict.fromkeys(keys.values())
    if others:
        # Translators: stands for a metric's name where the datasets have different ones.
        whole = replace(whole, word=msg("score"), in_points=all(each.in_points for each in metrics.values()))
    kinds = {(each.low, each.high, each.higher_is_better) for each in metrics.values()}
    if len(keys) == len(grid.datasets) > 1 and kinds in ({(0, 1, True)}, {(0, 1, False)}):
        keys, metrics = keys | {MEAN: MIXED if others else key}, metrics | {MEAN: whole}
    return Measure(keys, metrics, whole, bool(others))
