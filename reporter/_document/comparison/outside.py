"""How two systems differ on each outside score, item by item."""

import numpy as np

from reporter._core.arrays import Floats
from reporter._core.comparison.contrast import Contrast
from reporter._document import cells
from reporter._document.blocks import Cell, Column, Section, Table
from reporter._document.composer import Layout
from reporter._document.outside import distributions
from reporter._document.selection import subset
from reporter._messages import Text, msg, msgn, quoted, sentences, shortened

_TIE = 1e-12


def wins_and_losses(contrast: Contrast, name: str, layout: Layout) -> list[Section]:
    keys = [
        key for key in dict.fromkeys([*contrast.headline, *contrast.keys]) if key in contrast[name].outside
    ]
    if not keys:
        return []
    titles = (msg("Better"), msg("Same"), msg("Worse"))
    rows: list[tuple[Cell, ...]] = []
    for key in keys[: layout.max_rows]:
        signs = np.sign(_gains(contrast, name, key))
        counts = (
            cells.count(int(np.count_nonzero(signs == sign)), subset(_chip(key, title), signs == sign))
            for title, sign in zip(titles, (1, 0, -1), strict=True)
        )
        rows.append((shortened(key, 40), *counts))
    caption = sentences(
        msg("The number of {items} on which {system} does better, the same or worse.").given(
            items=contrast.baseline.unit.many, system=quoted(name)
        ),
        msg("Each counts with its mean over runs.") if contrast.has_runs else "",
        cells.cut(len(rows), msgn("{count} score", "{count} scores", len(keys))),
    )
    table = Table((cells.words(msg("Metric")), *map(Column, titles)), tuple(rows), caption, sortable=False)
    charts = distributions([contrast.baseline, contrast[name]])
    if len(contrast.keys) == 1:  # the examples open with the same counts
        return [Section(msg("Distributions"), tuple(charts))] if charts else []
    return [Section(msg("Wins and losses"), (table, *charts))]


def _chip(key: str, title: Text) -> Text:
    return msg("{name}: {value}", name=key, value=title)


def _gains(contrast: Contrast, name: str, key: str) -> Floats:
    """NaN for a gap."""
    before, after = (
        np.mean([run.outside[key].quality for run in contrast.runs[each]], axis=0)
        for each in (contrast.baseline_name, name)
    )
    return np.where(np.abs(after - before) <= _TIE * np.abs(before), 0.0, after - before)
