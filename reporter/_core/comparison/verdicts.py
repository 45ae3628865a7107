"""A comparison's findings, in plain words."""

from collections.abc import Iterator, Sequence

from reporter._core.comparison.contrast import Contrast
from reporter._core.findings import Code, Found, Observation
from reporter._core.stats.intervals import FEWEST_ITEMS
from reporter._core.weak_slices import WEAK_SLICE, low_slices
from reporter._messages import Text, decimal, listed, msg, msgn, quoted, sentences

IMPROVEMENT = Code("improvement", "info")
REGRESSION = Code("regression", "warning")
METRICS_DISAGREE = Code("metrics-disagree", "warning")
NO_DIFFERENCE = Code("no-difference", "info")
_LEAST_P = 0.001


def shown_p(p_value: float) -> Text:
    """Never 0, which no permutation test can show; and never rounded across 0.05."""
    if p_value < _LEAST_P:
        return ("<", decimal(_LEAST_P))
    return decimal(0.049 if 0.0495 <= p_value < 0.05 else p_value)


def verdicts(contrast: Contrast) -> tuple[Observation, ...]:
    found = [each for name in contrast.challengers for each in _about(contrast, name)]
    return tuple(sorted(found, key=lambda each: -each.stake))


def _about(contrast: Contrast, name: str) -> Iterator[Observation]:
    better, worse = contrast.keys_with(name, 1), contrast.keys_with(name, -1)
    if better and worse:
        yield METRICS_DISAGREE.observed(_disagreement(contrast, name, better, worse))
    if worse:
        yield REGRESSION.observed(_change(contrast, name, -1))
    if better:
        yield IMPROVEMENT.observed(_change(contrast, name, 1))
    if not better and not worse:
        yield NO_DIFFERENCE.observed(_no_difference(contrast, name))
    if lagging := _lagging_slice(contrast, name):
        yield WEAK_SLICE.observed(lagging)


def scope(contrast: Contrast, name: str, direction: int) -> Text:
    """The scores to name where a bare "better" or "worse" would claim too much. Otherwise nothing."""
    keys = contrast.keys_with(name, direction)
    if contrast.headline[0] in keys and not contrast.keys_with(name, -direction):
        return ""
    return listed([contrast.baseline.metric(key).word for key in contrast.distinct(keys)], 6)


def _delta(contrast: Contrast, name: str, key: str) -> Text:
    return contrast.baseline.metric(key).show(contrast.differences[name, key].delta, signed=True)


def _changes(contrast: Contrast, name: str, keys: Sequence[str]) -> Text:
    changes = [
        msg(
            "{metric} ({change})",
            metric=contrast.baseline.metric(key).word,
            change=_delta(contrast, name, key),
        )
        for key in contrast.distinct(keys)
    ]
    return listed(changes, 6)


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


def _largest_p(contrast: Contrast, name: str, keys: Sequence[str]) -> Text:
    """Such as "p ≤ 0.007"."""
    largest = max(contrast.adjusted[name, key] for key in keys)
    relation = "<" if largest < _LEAST_P else "≤" if len(keys) > 1 else "="
    return (f"p\u00a0{relation}\u00a0", shown_p(max(largest, _LEAST_P)))


def _change(contrast: Contrast, name: str, direction: int) -> Found:
    keys, metrics = contrast.keys_with(name, direction), scope(contrast, name, direction)
    if direction > 0:
        broad = msg("{system} is better than {baseline}.")
        narrow = msg("{system} is better than {baseline} on {metrics}.", metrics=metrics)
        detail = msg("It gains on {changes}, beyond chance (corrected {p}).")
    else:
        broad = msg("{system} is worse than {baseline}.")
        narrow = msg("{system} is worse than {baseline} on {metrics}.", metrics=metrics)
        detail = msg("It loses on {changes}, beyond chance (corrected {p}).")
    if len(keys) == 1 and metrics:
        detail = msg(
            "The change is {change}, beyond chance (corrected {p}).", change=_delta(contrast, name, keys[0])
        )
    else:
        detail = detail.given(changes=_changes(contrast, name, keys))
    unclear = [key for key in contrast.keys_with(name, 0) if abs(contrast.differences[name, key].delta) > 0]
    caution = msgn(
        "The change in {changes} may be chance.",
        "The changes in {changes} may be chance.",
        len(contrast.distinct(unclear)),
        changes=_changes(contrast, name, unclear),
    )
    return Found(
        (narrow if metrics else broad).given(system=quoted(name), baseline=quoted(contrast.baseline_name)),
        sentences(detail.given(p=_largest_p(contrast, name, keys)), caution if unclear else ""),
        _evidence(contrast, name, keys),
        0.7 if direction > 0 else 0.8,
    )


def _disagreement(contrast: Contrast, name: str, better: Sequence[str], worse: Sequence[str]) -> Found:
    keys = [*better, *worse]
    return Found(
        msg("The metrics disagree."),
        msg(
            "{system} is better than {baseline} on {gains} and worse on {losses}, each beyond chance "
            "(corrected {p}). Decide which matters for this job, and read the examples.",
            system=quoted(name),
            baseline=quoted(contrast.baseline_name),
            gains=_changes(contrast, name, better),
            losses=_changes(contrast, name, worse),
            p=_largest_p(contrast, name, keys),
        ),
        _evidence(contrast, name, keys) | {"better": list(better), "worse": list(worse)},
        0.9,
    )


def _no_difference(contrast: Contrast, name: str) -> Found:
    baseline = contrast.baseline
    key = next((key for key in contrast.headline if contrast.differences[name, key].error > 0), None)
    size = baseline.unit.counted(len(baseline))
    wins, _, losses = contrast.record(name)
    if key is None and not wins and not losses:
        detail = msg(
            "They score the same on each of the {items}. Check that they are different outputs.", items=size
        )
    elif key is None or len(baseline) < FEWEST_ITEMS:
        detail = msgn(
            "{items} is too few to tell. Add test data.",
            "{items} are too few to tell. Add test data.",
            len(baseline),
            items=size,
        )
    else:
        detail = msg(
            "{metric} changes by {change} (corrected p {p}). With {items}, the smallest change that would "
            "usually show is about {size}; a smaller one needs more test data.",
            metric=baseline.metric(key).label,
            change=_delta(contrast, name, key),
            p=shown_p(contrast.adjusted[name, key]),
            items=size,
            size=baseline.metric(key).show_size(contrast.detectable(name, key)),
        )
    return Found(
        msg(
            "No detectable difference between {system} and {baseline}.",
            system=quoted(name),
            baseline=quoted(contrast.baseline_name),
        ),
        detail,
        _evidence(contrast, name, contrast.headline)
        | {"detectable": {key: contrast.detectable(name, key) or None for key in contrast.headline}},
        0.6,
    )


def _lagging_slice(contrast: Contrast, name: str) -> Found | None:
    """A slice that got worse, beyond chance, although the total did not."""
    key = contrast.headline[0]
    metric = contrast.baseline.metric(key)
    if contrast.verdict(name, key) < 0:
        return None
    for low in low_slices(contrast.item_gains[name], contrast.slicings.values()):
        rows = low.rows
        change = contrast.on_rows(rows).differences_for(name, [key])[key]
        if metric.gain(change.delta) < 0 and change.p_value < 0.01:
            found = {
                "column": low.slicing.column,
                "slice": low.label,
                "count": len(rows),
                "delta": change.delta,
            }
            return Found(
                low.named_in(msg("{system} got worse where {column} is {value}.", system=quoted(name))),
                msg(
                    "On these {items} {metric} changes by {change}, against {overall} overall. Check whether "
                    "that slice matters to you.",
                    items=contrast.baseline.unit.counted(len(rows)),
                    metric=metric.word,
                    change=metric.show(change.delta, signed=True),
                    overall=_delta(contrast, name, key),
                ),
                {"system": name, "metric": key, "slices": [found]},
                0.5,
            )
    return None
