"""A comparison as rows and frames."""

import math
from typing import Any

import pandas as pd

from reporter._core.comparison.contrast import Contrast
from reporter._core.frames import item_frame, label_index
from reporter._core.slices import Slicing
from reporter._core.stats.distributions import holm


def change_rows(contrast: Contrast) -> list[dict[str, Any]]:
    return [
        {
            "system": name,
            "metric": key,
            "score": contrast[name].scores[key],
            "delta": change.delta,
            "low": change.low,
            "high": change.high,
            "p_value": change.p_value,
            "p_adjusted": contrast.adjusted.get((name, key), math.nan),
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
    frame["p_adjusted"] = holm(frame["p_value"].where(frame["metric"].isin(contrast.headline)).to_numpy())
    return frame


def paired_items(contrast: Contrast) -> pd.DataFrame:
    frames = {name: item_frame(contrast[name]) for name in contrast.analyses}
    for name, gains in contrast.item_gains.items():
        frames[name]["gain"] = gains
    return pd.concat(frames, axis=1, names=["system", None])
