"""The sentences that a comparison's findings and its report share."""

import math
from collections.abc import Sequence

from reporter._core.comparison.contrast import Contrast
from reporter._core.metric import Metric
from reporter._core.stats.paired import Difference
from reporter._messages import Text, decimal, listed, msg, quoted, sentences

_LEAST_P = 0.001

SEEDS_AND_ITEMS = msg("This allows for both the seeds and the choice of test items.")
NO_RETRAINING = msg(
    "Each system has one run, so the effect of retraining with another seed was not measured."
)


def shown_p(p_value: float) -> Text:
    """Never 0, which no permutation test can show; and never rounded across 0.05."""
    if p_value < _LEAST_P:
        return ("<", decimal(_LEAST_P))
    return decimal(0.049 if 0.0495 <= p_value < 0.05 else p_value)


def scope(contrast: Contrast, name: str, direction: int) -> Text:
    """The scores to name where a bare "better" or "worse" would claim too much. Otherwise nothing."""
    keys = contrast.keys_with(name, direction)
    opposed = any(contrast.standing(name, key) == -direction for key in contrast.headline)
    if contrast.primary[0] in keys and not opposed:
        return ""
    return listed([contrast.metric(key).word for key in contrast.distinct(keys)], 3)


def other_losses(contrast: Contrast, name: str) -> list[str]:
    """The scores that clearly got worse, where the verdict does not already say that the system did."""
    if contrast.keys_with(name, -1) and not contrast.keys_with(name, 1):
        return []
    sizes: dict[float, str] = {}  # scores such as accuracy and error rate move as one
    for key in contrast.distinct(list(dict.fromkeys([*contrast.headline, *contrast.keys]))):
        if contrast.standing(name, key) < 0:
            sizes.setdefault(round(abs(contrast.differences[name, key].delta), 12), key)
    return [key for key in sizes.values() if key not in contrast.primary]


def caveat(contrast: Contrast, name: str) -> Text:
    losses = []
    for key in other_losses(contrast, name):
        metric = contrast.metric(key)
        before, after = (metric.show(contrast.score(each, key)) for each in (contrast.baseline_name, name))
        losses.append(
            msg("{metric} (from {before} to {after})", metric=metric.word, before=before, after=after)
        )
    return msg("But it is clearly worse on {changes}.", changes=listed(losses, 2)) if losses else ""


def delta(contrast: Contrast, name: str, key: str) -> Text:
    return contrast.metric(key).show(contrast.differences[name, key].delta, signed=True)


def changes(contrast: Contrast, name: str, keys: Sequence[str], limit: int = 4) -> Text:
    each = [
        msg("{metric} ({change})", metric=contrast.metric(key).word, change=delta(contrast, name, key))
        for key in contrast.distinct(keys)
    ]
    return listed(each, limit)


def from_to(label: Text, metric: Metric, before: float, after: float, change: Difference | None) -> Text:
    """Two scores and, if it is given, the change between them with its interval."""
    sentence = (
        msg("{metric} goes from {before} to {after}.")
        if change is None
        else msg(
            "{metric} goes from {before} to {after}, a change of {change} (95% interval {low} to {high}).",
            change=metric.show(change.delta, signed=True),
            low=metric.show(change.low, signed=True),
            high=metric.show(change.high, signed=True),
        )
    )
    return sentence.given(metric=label, before=metric.show(before), after=metric.show(after))


def movement(contrast: Contrast, name: str, key: str) -> Text:
    """The baseline's score, the system's, and the change with its interval."""
    metric, change = contrast.metric(key), contrast.differences[name, key]
    no_interval = contrast.too_few(key) or math.isnan(change.low) or change.low == change.high
    before, after = (contrast.score(each, key) for each in (contrast.baseline_name, name))
    return sentences(
        from_to(metric.label, metric, before, after, None if no_interval else change), metric.direction_note
    )


def sensitivity(contrast: Contrast, name: str, key: str) -> Text:
    """How large a real change could hide behind an unclear verdict."""
    size = contrast.detectable(name, key)
    metric = contrast.metric(key)
    if not size > 0:
        return ""
    if size >= metric.high - metric.low:
        return msg("Even a large real change in {metric} could go unnoticed here.", metric=metric.word)
    return msg(
        "A real change in {metric} smaller than about {size} could go unnoticed here.",
        metric=metric.word,
        size=metric.show_size(size),
    )


def allowance(contrast: Contrast, name: str) -> Text:
    """Which sources of chance the system's verdict allows for."""
    if not contrast.seeds_measured(name):
        return NO_RETRAINING
    fewer, more = sorted((name, contrast.baseline_name), key=lambda each: len(contrast.runs[each]))
    if len(contrast.runs[fewer]) > 1:
        return SEEDS_AND_ITEMS
    return msg(
        "{system} has one run, so its seeds are assumed to vary as much as those of {other}.",
        system=quoted(fewer),
        other=quoted(more),
    )
