"""A comparison's findings, in plain words."""

import math
from collections.abc import Iterator, Sequence

from reporter._core.comparison.contrast import Contrast
from reporter._core.findings import Observation
from reporter._core.stats.intervals import FEWEST_ITEMS
from reporter._core.weak_slices import low_slices
from reporter._core.wording import agreeing, counted, listed, plural, quoted


def shown_p(p_value: float) -> str:
    """Never 0, which no permutation test can show; and never rounded across 0.05."""
    if math.isnan(p_value):
        return "n/a"
    if p_value < 0.001:
        return "<0.001"
    return f"{math.floor(p_value * 1000) / 1000 if 0.0495 <= p_value < 0.05 else p_value:.3f}"


def verdicts(contrast: Contrast) -> tuple[Observation, ...]:
    found = [each for name in contrast.challengers for each in _about(contrast, name)]
    return tuple(sorted(found, key=lambda each: -each.stake))


def _about(contrast: Contrast, name: str) -> Iterator[Observation]:
    better, worse = contrast.keys_with(name, 1), contrast.keys_with(name, -1)
    if better and worse:
        yield _disagreement(contrast, name, better, worse)
    if worse:
        yield _change(contrast, name, worse, improved=False)
    if better:
        yield _change(contrast, name, better, improved=True)
    if not better and not worse:
        yield _no_difference(contrast, name)
    if lagging := _lagging_slice(contrast, name):
        yield lagging


def metric_words(contrast: Contrast, keys: Sequence[str]) -> str:
    return listed([str(contrast.baseline.metric(key).word) for key in contrast.distinct(keys)], 6)


def scope(contrast: Contrast, name: str, direction: int) -> str:
    """The scores to name where a bare "better" or "worse" would claim too much."""
    keys = contrast.keys_with(name, direction)
    broad = contrast.headline[0] in keys and not contrast.keys_with(name, -direction)
    return "" if broad else f" on {metric_words(contrast, keys)}"


def _changes(contrast: Contrast, name: str, keys: Sequence[str]) -> str:
    metrics = [
        (contrast.baseline.metric(key), contrast.differences[name, key].delta)
        for key in contrast.distinct(keys)
    ]
    return listed([f"{metric.word} ({metric.show(delta, signed=True)})" for metric, delta in metrics], 6)


def _evidence(contrast: Contrast, name: str, keys: Sequence[str]) -> dict[str, object]:
    wins, ties, losses = contrast.record(name)
    return {
        "system": name,
        "baseline": contrast.baseline_name,
        "deltas": {key: contrast.differences[name, key].delta for key in keys},
        "p_adjusted": {key: contrast.adjusted[name, key] for key in keys},
        "wins": wins,
        "ties": ties,
        "losses": losses,
    }


def _beyond_chance(contrast: Contrast, name: str, keys: Sequence[str]) -> str:
    largest = max(contrast.adjusted[name, key] for key in keys)
    relation = "<" if largest < 0.001 else "≤" if len(keys) > 1 else "="
    return f"corrected p\u00a0{relation}\u00a0{shown_p(largest).removeprefix('<')}"


def _change(contrast: Contrast, name: str, keys: Sequence[str], *, improved: bool) -> Observation:
    unclear = [key for key in contrast.keys_with(name, 0) if abs(contrast.differences[name, key].delta) > 0]
    if len(keys) == 1 and scope(contrast, name, 1 if improved else -1):
        change = contrast.baseline.metric(keys[0]).show(
            contrast.differences[name, keys[0]].delta, signed=True
        )
        detail = f"The change is {change}"
    else:
        detail = f"It {'gains' if improved else 'loses'} on {_changes(contrast, name, keys)}"
    detail += f", beyond chance ({_beyond_chance(contrast, name, keys)})."
    if unclear:
        detail += (
            f" The {plural('change', len(contrast.distinct(unclear)))} in "
            f"{_changes(contrast, name, unclear)} may be chance."
        )
    return Observation(
        "improvement" if improved else "regression",
        "info" if improved else "warning",
        f"{quoted(name)} is {'better' if improved else 'worse'} than {quoted(contrast.baseline_name)}"
        f"{scope(contrast, name, 1 if improved else -1)}.",
        detail,
        _evidence(contrast, name, keys),
        0.7 if improved else 0.8,
    )


def _disagreement(contrast: Contrast, name: str, better: Sequence[str], worse: Sequence[str]) -> Observation:
    keys = [*better, *worse]
    return Observation(
        "metrics-disagree",
        "warning",
        "The metrics disagree.",
        f"{quoted(name)} is better than {quoted(contrast.baseline_name)} on "
        f"{_changes(contrast, name, better)} and worse on {_changes(contrast, name, worse)}, each beyond "
        f"chance ({_beyond_chance(contrast, name, keys)}). Decide which matters for this job, and read the "
        "examples.",
        _evidence(contrast, name, keys) | {"better": list(better), "worse": list(worse)},
        0.9,
    )


def _no_difference(contrast: Contrast, name: str) -> Observation:
    baseline = contrast.baseline
    key = next((key for key in contrast.headline if contrast.differences[name, key].error > 0), None)
    size = counted(len(baseline), baseline.unit)
    wins, _, losses = contrast.record(name)
    if key is None and not wins and not losses:
        detail = f"They score the same on each of the {size}. Check that they are different outputs."
    elif key is None or len(baseline) < FEWEST_ITEMS:
        detail = f"{size} {agreeing(len(baseline), 'is', 'are')} too few to tell. Add test data."
    else:
        metric, change = baseline.metric(key), contrast.differences[name, key]
        detail = (
            f"{metric.label} changes by {metric.show(change.delta, signed=True)} (corrected p "
            f"{shown_p(contrast.adjusted[name, key])}). With {size}, the smallest change that would usually "
            f"show is about {metric.show_size(contrast.detectable(name, key))}; a smaller one needs more "
            "test data."
        )
    return Observation(
        "no-difference",
        "info",
        f"No detectable difference between {quoted(name)} and {quoted(contrast.baseline_name)}.",
        detail,
        _evidence(contrast, name, contrast.headline)
        | {"detectable": {key: contrast.detectable(name, key) or None for key in contrast.headline}},
        0.6,
    )


def _lagging_slice(contrast: Contrast, name: str) -> Observation | None:
    """A slice that got worse, beyond chance, although the total did not."""
    key = contrast.headline[0]
    metric, total = contrast.baseline.metric(key), contrast.differences[name, key].delta
    if contrast.verdict(name, key) < 0:
        return None
    for low in low_slices(contrast.item_gains[name], contrast.slicings.values()):
        rows = low.rows
        change = contrast.on_rows(rows).differences_for(name, [key])[key]
        if metric.gain(change.delta) < 0 and change.p_value < 0.01:
            return Observation(
                "weak-slice",
                "warning",
                f"{quoted(name)} got worse where {low}.",
                f"On these {counted(len(rows), contrast.baseline.unit)} {metric.word} changes by "
                f"{metric.show(change.delta, signed=True)}, against {metric.show(total, signed=True)} "
                "overall. Check whether that slice matters to you.",
                {
                    "system": name,
                    "metric": key,
                    "slices": [
                        {
                            "column": low.slicing.column,
                            "slice": low.label,
                            "count": len(rows),
                            "delta": change.delta,
                        }
                    ],
                },
                0.5,
            )
    return None
