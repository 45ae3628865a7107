"""A study as rows."""

import math
from typing import Any

from reporter._core.study.experiment import Experiment
from reporter._core.study.grid import Place


def study_rows(experiment: Experiment) -> list[dict[str, Any]]:
    """A missing place keeps its rows, with no runs and no score."""
    return [
        _row(experiment, place, key)
        for dataset, keys in experiment.keys.items()
        for system in (experiment.baseline_name, *experiment.challengers)
        for place in experiment.grid.curves[dataset, system]
        for key in keys
    ]


def _row(experiment: Experiment, place: Place, key: str) -> dict[str, Any]:
    runs, change = experiment.scores.get(place, {}).get(key), experiment.change(place, key)
    is_last = place == experiment.grid.last(place.dataset, place.system)
    outcome = experiment.outcomes.get((place.dataset, place.system, key)) if is_last else None
    return {
        "dataset": place.dataset or None,
        "system": place.system,
        "step": place.step,
        "metric": key,
        "runs": runs.count if runs else 0,
        "score": runs.mean if runs else math.nan,
        "sd": runs.sd if runs else math.nan,
        **{name: getattr(change, name, math.nan) for name in ("delta", "low", "high", "p_value")},
        "p_adjusted": outcome.p_adjusted if outcome else math.nan,
    }
