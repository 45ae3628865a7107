"""A comparison's tables and forest plots."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from reporter._core.comparison.contrast import Contrast
from reporter._core.comparison.wording import shown_p
from reporter._core.slices import Slicing
from reporter._core.stats.paired import Difference, paired_differences
from reporter._document import cells
from reporter._document.blocks import Cell, Column, Number, Table
from reporter._document.charts import Estimate, Forest
from reporter._document.composer import Layout
from reporter._document.method import scale_note
from reporter._document.selection import BROKEN, CHANGE, FIXED, SAME, in_slice, where
from reporter._document.slices import heading_cells, largest, slice_name
from reporter._messages import Span, Text, msg, sentences, shortened

_MARKS = {1: "*", -1: "†", 0: ""}
_RECORD = [where(CHANGE, code) for code in (FIXED, SAME, BROKEN)]


def system_name(name: str, limit: int = 40) -> str:
    return shortened(name, limit)


def ranked(contrast: Contrast) -> list[str]:
    """The challengers, best first by the leading score."""
    key = contrast.headline[0]
    gains = {
        name: contrast.baseline.metric(key).gain(contrast[name].scores[key]) for name in contrast.challengers
    }
    return sorted(gains, key=lambda name: math.inf if math.isnan(gains[name]) else -gains[name])


def change_interval(contrast: Contrast, key: str, change: Difference) -> Number:
    if contrast.too_few(key):
        return Number(math.nan, cells.TOO_FEW)
    if math.isnan(change.delta) or change.low == change.high:
        return Number(math.nan, cells.NO_INTERVAL if math.isnan(change.delta) else msg("no change"))
    return cells.interval(contrast.baseline.metric(key), change.low, change.high, signed=True)


def _p(p_value: float | None) -> Cell:
    return "" if p_value is None else Number(p_value, shown_p(p_value))


def leaderboard(contrast: Contrast, *, with_record: bool = True) -> Table:
    metrics = {key: contrast.baseline.metric(key) for key in contrast.headline}
    best = {}
    for key, metric in metrics.items():
        gains = [metric.gain(system.scores[key]) for system in contrast.systems]
        best[key] = max((gain for gain in gains if not math.isnan(gain)), default=math.nan)
    rows = []
    for name in (contrast.baseline_name, *ranked(contrast)):
        is_baseline, scores = name == contrast.baseline_name, contrast[name].scores
        row: list[Cell] = [
            (system_name(name, 60), Span(msg(" (baseline)"), "muted"))
            if is_baseline
            else system_name(name, 60)
        ]
        for key, metric in metrics.items():
            leads = metric.gain(scores[key]) >= best[key] - 1e-12
            row.append(
                replace(
                    cells.score(metric, scores[key]), strong=leads, mark=_MARKS[contrast.verdict(name, key)]
                )
            )
        if with_record:
            row += ["", "", ""] if is_baseline else map(cells.count, contrast.record(name), _RECORD)
        rows.append(tuple(row))
    titles = [metric.label for metric in metrics.values()] + [
        msg("Wins"),
        msg("Ties"),
        msg("Losses"),
    ] * with_record
    unit, measure = contrast.baseline.unit.one, contrast.baseline.item_quality()[0]
    caption = sentences(
        msg(
            "Best in bold; * better and † worse than the baseline (paired permutation test, Holm-corrected "
            "p < 0.05)."
        ),
        msg("Wins go by each {item}’s {measure}.", item=unit, measure=measure) if with_record else "",
        msg("Scores ×100.") if scale_note(contrast.baseline, contrast.headline) else "",
    )
    return Table((cells.words(msg("System")), *map(Column, titles)), tuple(rows), caption)


def changes_table(contrast: Contrast, name: str, keys: Sequence[str]) -> Table:
    rows = []
    for key in keys:
        metric, change = contrast.baseline.metric(key), contrast.differences[name, key]
        verdict = contrast.verdict(name, key)
        rows.append(
            (
                (Span(metric.label, "strong"),)
                if key in contrast.headline and len(keys) > len(contrast.headline)
                else metric.label,
                cells.score(metric, contrast.baseline.scores[key]),
                cells.score(metric, contrast[name].scores[key]),
                replace(
                    cells.change(metric, change.delta), tone=cells.tone_of(verdict), mark=_MARKS[verdict]
                ),
                change_interval(contrast, key, change),
                _p(change.p_value),
                _p(contrast.adjusted.get((name, key))),
            )
        )
    titles: list[Text] = [system_name(contrast.baseline_name), system_name(name), msg("Change")]
    titles += [cells.INTERVAL, "p", msg("Corrected p")]
    columns = (cells.words(msg("Metric")), *map(Column, titles))
    caption = msg("* better and † worse, by the corrected p, which only headline scores have.")
    return Table(columns, tuple(rows), caption, sortable=False)


def _estimate(contrast: Contrast, label: Text, name: str, key: str) -> Estimate:
    metric, change = contrast.baseline.metric(key), contrast.differences[name, key]
    ends = (change.low, change.high) if not contrast.too_few(key) else (math.nan, math.nan)
    verdict = contrast.verdict(name, key)
    shown = (metric.show(change.delta, signed=True), _MARKS[verdict])
    delta, low, high = (value * metric.scale for value in (change.delta, *ends))
    return Estimate(label, delta, low, high, shown, cells.tone_of(verdict))


def _directed(title: Text, higher_is_better: bool | None) -> Text:
    return msg("{title} (lower is better)", title=title) if higher_is_better is False else title


def forests(contrast: Contrast) -> list[Forest]:
    """For two systems, a line for each score; for more, a plot for each score."""
    metric = contrast.baseline.metric
    keys = [
        key for key in contrast.distinct(contrast.headline) if not math.isnan(contrast.baseline.scores[key])
    ]
    if len(contrast.challengers) > 1:
        names = ranked(contrast)
        return [
            Forest(
                _directed(msg("Change in {metric}", metric=metric(key).word), metric(key).higher_is_better),
                tuple(_estimate(contrast, system_name(name), name, key) for name in names),
            )
            for key in keys
        ]
    # Scores in different units, or that improve in different directions, do not share an axis.
    groups = groupby(keys, lambda key: (metric(key).scale, metric(key).higher_is_better))
    return [
        Forest(
            _directed(msg("Change, with its 95% interval"), rises),
            tuple(_estimate(contrast, metric(key).label, contrast.challengers[0], key) for key in alike),
        )
        for (_, rises), alike in groups
    ]


def slice_changes(contrast: Contrast, name: str, slicing: Slicing, layout: Layout) -> Table:
    key = contrast.headline[0]
    metric = contrast.baseline.metric(key)
    codes, cut = largest(slicing, layout)
    pair = replace(contrast, systems=(contrast.baseline, contrast[name]))
    rows: list[tuple[Cell, ...]] = []
    for code in codes:
        part = pair.on_rows(slicing.rows(code))
        change = paired_differences(
            part.baseline, part[name], [key], resamples=contrast.resamples, permutations=0, seed=contrast.seed
        )[key]
        clear = not part.too_few(key) and change.low * change.high > 0
        rows.append(
            (
                slice_name(slicing, code),
                cells.count(len(part.baseline)),
                *(cells.score(metric, system.scores[key]) for system in part.systems),
                replace(
                    cells.change(metric, change.delta), tone=cells.tone_of(metric.gain(change.delta) * clear)
                ),
                change_interval(part, key, change),
            )
        )
    titles: tuple[Text, ...] = (
        system_name(contrast.baseline_name),
        system_name(name),
        msg("Change"),
        cells.INTERVAL,
    )
    columns = (*heading_cells(slicing, contrast.baseline.unit), *map(Column, titles))
    return Table(columns, tuple(rows), cut, opens=tuple(in_slice(slicing, code) for code in codes))
