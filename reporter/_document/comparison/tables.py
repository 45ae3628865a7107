"""A comparison's tables of scores and changes."""

import math
from collections.abc import Sequence
from dataclasses import replace

from reporter._core.comparison.contrast import Contrast
from reporter._core.comparison.wording import other_losses, scope, shown_p
from reporter._core.slices import Slicing
from reporter._document import cells
from reporter._document.blocks import Cell, Column, Number, Table
from reporter._document.comparison import cells as changes
from reporter._document.composer import Layout
from reporter._document.selection import in_slice
from reporter._document.slices import heading_cells, largest, slice_name
from reporter._messages import Span, Text, listed, msg, msgn, sentences, shortened

_MARKS = {1: "*", -1: "†", 0: ""}
_SCORE, _SYSTEM = cells.words(msg("Metric")), cells.words(msg("System"))
_SCORES_ACROSS = 3


def system_name(name: str, limit: int = 40) -> str:
    return shortened(name, limit)


def _score(contrast: Contrast, name: str, key: str, *, strong: bool = False) -> Number:
    return changes.mean_and_sd(
        contrast.metric(key), contrast.score(name, key), contrast.sd(name, key), strong=strong
    )


def _pair_columns(contrast: Contrast, name: str) -> tuple[Column, ...]:
    return (*(Column(system_name(each, 32)) for each in (contrast.baseline_name, name)), changes.CHANGE)


def _standing(contrast: Contrast, name: str, key: str, *, strong: bool = False) -> Cell:
    judged = contrast.metric(key).higher_is_better is not None and contrast.differences[name, key].p_value < 1
    return changes.verdict(contrast.standing(name, key), strong=strong) if judged else ""


def _caption(contrast: Contrast, shown: Sequence[tuple[str, str]], keys: Sequence[str]) -> Text:
    """`shown` is the systems and scores whose intervals the table has."""
    ends = [contrast.differences[test] for test in shown if not contrast.standing(*test)]
    deciding = [contrast.metric(key).word for key in contrast.distinct(contrast.primary)]
    return sentences(
        changes.MEAN_AND_SD if contrast.has_runs else "",
        msg("Changes come with their 95% intervals."),
        msg("The verdict rests on {metrics}.", metrics=listed(deciding, 6))
        if set(keys) - set(contrast.primary)
        else "",
        msg("As several tests are made, a verdict can be unclear though its interval leaves out 0.")
        if any(each.low * each.high > 0 for each in ends)
        else "",
    )


def headline_changes(contrast: Contrast, name: str, most_rows: int) -> Table:
    """The headline scores of one system and the baseline, and other scores that clearly got worse."""
    losses = other_losses(contrast, name)
    wanted = list(dict.fromkeys([*contrast.distinct(contrast.headline), *losses]))
    kept = sorted(wanted, key=lambda key: (key not in contrast.primary, key not in losses))[:most_rows]
    keys = [key for key in wanted if key in kept]
    first = contrast.metric(keys[0])
    rows = []
    for key in keys:
        metric, change, few = contrast.metric(key), contrast.differences[name, key], contrast.too_few(key)
        strong = key in contrast.primary and not set(contrast.headline) <= set(contrast.primary)
        # Scores in other units do not share the axis.
        alike = key == keys[0] or (
            (metric.scale, metric.extent) == (first.scale, first.extent)
            and math.isfinite(metric.high + first.high)
        )
        plot = changes.drawn_interval(metric, change, contrast.standing(name, key), too_few=few)
        rows.append(
            (
                cells.directed(metric, strong=strong),
                *(_score(contrast, each, key, strong=strong) for each in (contrast.baseline_name, name)),
                changes.change(metric, change, strong=strong),
                plot if alike else changes.interval(metric, change, too_few=few),
                _standing(contrast, name, key, strong=strong),
            )
        )
    columns = (_SCORE, *_pair_columns(contrast, name), changes.INTERVAL, changes.VERDICT)
    caption = sentences(
        _caption(contrast, [(name, key) for key in keys], keys),
        cells.cut(len(keys), msgn("{count} score", "{count} scores", len(wanted))),
    )
    return Table(columns, tuple(rows), caption, sortable=False)


def all_changes(contrast: Contrast, name: str) -> Table:
    rows = []
    for key in contrast.keys:
        metric, change = contrast.metric(key), contrast.differences[name, key]
        p_values = (change.p_value, contrast.adjusted.get((name, key)))
        rows.append(
            (
                cells.directed(metric, strong=key in contrast.primary),
                *(_score(contrast, each, key) for each in (contrast.baseline_name, name)),
                changes.change(metric, change),
                changes.interval(metric, change, too_few=contrast.too_few(key)),
                *("" if p is None else Number(p, shown_p(p)) for p in p_values),
                _standing(contrast, name, key),
            )
        )
    tests = (Column("p"), Column(msg("Corrected p")))
    columns = (_SCORE, *_pair_columns(contrast, name), changes.INTERVAL, *tests, changes.VERDICT)
    caption = msg(
        "The scores in bold decide the overall verdict, by their corrected p. The others are corrected among "
        "themselves."
    )
    return Table(columns, tuple(rows), caption, sortable=False)


def _row_name(contrast: Contrast, name: str, limit: int) -> Text:
    role = Span(msg(" (baseline)"), "muted") if name == contrast.baseline_name else ""
    return (system_name(name, limit), role)


def _outcome(contrast: Contrast, name: str) -> Cell:
    """A system's verdict in a few words, with any score on which it loses."""
    gains, losses = (contrast.keys_with(name, sign) for sign in (1, -1))
    if losses and not gains and not scope(contrast, name, -1):
        return changes.verdict(-1)
    lost = contrast.distinct([*losses, *other_losses(contrast, name)])
    if not lost and not (gains and scope(contrast, name, 1)):
        return changes.verdict(1 if gains else 0)
    better, worse = (
        listed([contrast.metric(key).word for key in keys], 1) for keys in (contrast.distinct(gains), lost)
    )
    if gains and lost:
        return msg("better on {better}, but worse on {worse}", better=better, worse=worse)
    return msg("better on {better}", better=better) if gains else msg("worse on {worse}", worse=worse)


def leaderboard(contrast: Contrast, names: Sequence[str], *, one_line: bool = False) -> Table:
    """These systems against the baseline. With `one_line`, little enough is shown that no row wraps."""
    key, *others = contrast.distinct(contrast.headline) if not one_line else contrast.primary[:1]
    others = others[: _SCORES_ACROSS - 1 - contrast.has_runs]
    metric, baseline = contrast.metric(key), contrast.baseline_name
    rows = []
    for name in (baseline, *names):
        tested: tuple[Cell, ...] = ("", "", "")
        if name != baseline:
            change = contrast.differences[name, key]
            tested = (
                changes.change(metric, change),
                changes.drawn_interval(
                    metric, change, contrast.verdict(name, key), too_few=contrast.too_few(key)
                ),
                _outcome(contrast, name),
            )
        label = _row_name(contrast, name, 32 if one_line else 60)
        rows.append(
            (label, _score(contrast, name, key), *tested, *(_score(contrast, name, k) for k in others))
        )
    first, *further = (Column(cells.directed(contrast.metric(each))) for each in (key, *others))
    caption = sentences(
        _caption(contrast, [(name, key) for name in names], [key, *others]),
        cells.cut(
            len(names),
            msgn("{count} system", "{count} systems", len(contrast.challengers)),
            msg("These score highest and lowest."),
        ),
    )
    return Table(
        (_SYSTEM, first, changes.CHANGE, changes.INTERVAL, changes.VERDICT, *further), tuple(rows), caption
    )


def paper_table(contrast: Contrast) -> Table:
    """Systems by headline scores, with the marks that papers use."""
    keys, rows = contrast.distinct(contrast.headline), []
    gains = {
        key: {name: contrast.metric(key).gain(contrast.score(name, key)) for name in contrast.runs}
        for key in keys
    }
    best = {
        key: max((gain for gain in gains[key].values() if not math.isnan(gain)), default=0) for key in keys
    }
    for name in (contrast.baseline_name, *contrast.ranked):
        scores = (
            replace(
                _score(contrast, name, key, strong=gains[key][name] >= best[key] - 1e-12),
                mark="" if name == contrast.baseline_name else _MARKS[contrast.standing(name, key)],
            )
            for key in keys
        )
        rows.append((_row_name(contrast, name, 60), *scores))
    caption = sentences(
        changes.MEAN_AND_SD if contrast.has_runs else "",
        msg("The best score is in bold."),
        msg("A score marked * is significantly better than the baseline’s, and one marked † is worse."),
        msg("Tests are paired, with Holm-corrected p < 0.05."),
    )
    columns = (_SYSTEM, *(Column(cells.directed(contrast.metric(key))) for key in keys))
    return Table(columns, tuple(rows), caption)


def slice_changes(contrast: Contrast, name: str, key: str, slicing: Slicing, layout: Layout) -> Table:
    metric, pair = contrast.metric(key), contrast.pair(name)
    codes, cut = largest(slicing, layout)
    rows: list[tuple[Cell, ...]] = []
    for code in codes:
        part = pair.on_rows(slicing.rows(code))
        change, few = part.change(name, key, tested=False), part.too_few(key)
        clear = 0 if few or not change.low * change.high > 0 else 1 if metric.gain(change.delta) > 0 else -1
        rows.append(
            (
                slice_name(slicing, code),
                cells.count(slicing.counts[code]),
                *(cells.score(metric, part.score(each, key)) for each in part.runs),
                changes.change(metric, change),
                changes.drawn_interval(metric, change, clear, too_few=few),
            )
        )
    columns = (
        *heading_cells(slicing, contrast.baseline.unit),
        *_pair_columns(contrast, name),
        changes.INTERVAL,
    )
    return Table(columns, tuple(rows), cut, opens=tuple(in_slice(slicing, code) for code in codes))
