"""A comparison as rows and frames."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from reporter._core.comparison.contrast import Contrast
from reporter._core.frames import item_frame, label_index
from reporter._core.slices import Slicing
from reporter._core.stats.distributions import holm

_OUTPUT = "prediction"  # may be a class's number, so it is never averaged


def change_rows(contrast: Contrast) -> list[dict[str, Any]]:
    return [
        {
            "system": name,
            "metric": key,
            "score": contrast.score(name, key),
            "delta": change.delta,
            "low": change.low,
            "high": change.high,
            "p_value": change.p_value,
            "p_adjusted": contrast.adjusted.get((name, key), math.nan),
            "runs": len(contrast.runs[name]),
            "sd": contrast.sd(name, key),
        }
        for (name, key), change in contrast.differences.items()
    ]


def changes_by_slice(contrast: Contrast, slicing: Slicing) -> pd.DataFrame:
    records = [
        (label, {"count": len(rows), **row})
        for label, rows in slicing
        for row in change_rows(contrast.on_rows(rows))
    ]
    frame = pd.DataFrame(
        [row for _, row in records], index=label_index([label for label, _ in records], slicing.column)
    )
    frame["p_adjusted"] = holm(frame["p_value"].where(frame["metric"].isin(contrast.primary)).to_numpy())
    return frame


def paired_items(contrast: Contrast) -> pd.DataFrame:
    frames = {name: _over_runs(list(map(item_frame, runs))) for name, runs in contrast.runs.items()}
    frames = (
        {name: frame.rename(columns={"gain": "score:gain"}) for name, frame in frames.items()}
        if "gain" in contrast.keys
        else frames
    )
    for name in contrast.challengers:
        frames[name]["gain"] = contrast.scored_gains(name)
    return pd.concat(frames, axis=1, names=["system", None])


def _over_runs(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """What all runs share stays. Scores become means, and outputs a list with one entry for each run."""
    first, *others = frames
    merged = first[[name for name in first if all(name in frame for frame in others)]].copy()
    for name in list(merged) if others else ():
        if name != _OUTPUT and all(first[name].equals(frame[name]) for frame in others):
            continue
        runs = pd.concat([frame[name] for frame in frames], axis=1)
        averaged = name != _OUTPUT and pd.api.types.is_numeric_dtype(first[name])
        merged[name] = runs.astype(float).mean(axis=1) if averaged else runs.to_numpy().tolist()
    return merged
