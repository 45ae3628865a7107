"""The cells of a table of changes, for comparisons and studies."""

import math

from reporter._core.metric import Metric
from reporter._core.stats.paired import Difference
from reporter._document import cells
from reporter._document.blocks import Column, Number
from reporter._messages import Span, msg

CHANGE = Column(msg("Change"))
INTERVAL = Column(cells.INTERVAL)
VERDICT = Column(msg("Verdict"), numeric=False, pinned=True)
MEAN_AND_SD = msg("Mean ± standard deviation over runs.")

# Translators: the verdict on a change.
_VERDICTS = {1: msg("▲ better"), -1: msg("▼ worse"), 0: msg("unclear")}


def mean_and_sd(metric: Metric, mean: float, sd: float, *, strong: bool = False) -> Number:
    spread = "" if math.isnan(sd) else Span((" ± ", metric.show(sd)), "muted")
    return Number(mean, (metric.show(mean), spread), strong=strong)


def change(metric: Metric, difference: Difference, *, strong: bool = False) -> Number:
    return Number(difference.delta, metric.show(difference.delta, signed=True), strong=strong)


def interval(metric: Metric, difference: Difference, *, too_few: bool = False) -> Number:
    if too_few:
        return Number(math.nan, cells.TOO_FEW)
    if math.isnan(difference.delta) or difference.low == difference.high:
        return Number(math.nan, cells.NO_INTERVAL if math.isnan(difference.delta) else msg("no change"))
    return cells.interval(metric, difference.low, difference.high, signed=True)


def drawn_interval(metric: Metric, difference: Difference, verdict: int, *, too_few: bool = False) -> Number:
    """The change as a dot on its interval. Outputs without pictures give the interval's ends."""
    written = interval(metric, difference, too_few=too_few)
    if too_few or math.isnan(difference.low):
        return written
    ends = (difference.low * metric.scale, difference.high * metric.scale)
    return Number(difference.delta * metric.scale, written.shown, cells.tone_of(verdict), ends=ends)


def verdict(direction: int, *, strong: bool = False) -> Number:
    return Number(direction, _VERDICTS[direction], cells.tone_of(direction), strong)
