"""Chart blocks.

`Plot` and `Histogram` hold only our own words and become pictures. `Bars`, `Forest` and `Heatmap` carry
users' names, so they are laid out as text, where any script and any length work.
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias

# Blue, orange and grey. Renderers pair each with a shape or a dash, so colour never stands alone.
Tone: TypeAlias = Literal["good", "bad", "neutral"]


@dataclass(frozen=True)
class Axis:
    label: str
    limits: tuple[float, float] | None = None
    log: bool = False


@dataclass(frozen=True)
class Series:
    x: tuple[float, ...]  # a few hundred points at most: each costs bytes in the page
    y: tuple[float, ...]
    kind: Literal["line", "points", "marked line", "guide"] = "line"  # a guide is thin and dashed
    tone: Tone = "good"
    label: str = ""


@dataclass(frozen=True)
class Plot:
    x: Axis
    y: Axis
    series: tuple[Series, ...]
    caption: str = ""


@dataclass(frozen=True)
class HistogramSeries:
    values: tuple[float, ...]
    shown: tuple[str, ...]  # written above the bars
    tones: tuple[Tone, ...]
    label: str = ""


@dataclass(frozen=True)
class Histogram:
    """Upright bars over up to about ten short categories; several series stand side by side."""

    x: Axis
    y: Axis
    categories: tuple[str, ...]
    series: tuple[HistogramSeries, ...]
    caption: str = ""


@dataclass(frozen=True)
class Bar:
    label: str
    value: float  # may be negative
    shown: str
    tone: Tone = "good"


@dataclass(frozen=True)
class Bars:
    title: str  # what the values are
    bars: tuple[Bar, ...]
    caption: str = ""


@dataclass(frozen=True)
class Estimate:
    label: str
    value: float
    low: float  # NaN when there is no interval
    high: float
    shown: str
    tone: Tone = "neutral"


@dataclass(frozen=True)
class Forest:
    """Estimates with intervals on one scale, around a line at zero."""

    title: str
    estimates: tuple[Estimate, ...]
    caption: str = ""


@dataclass(frozen=True)
class Heatmap:
    """Up to 20 by 20 cells, with the same labels on both sides. The diagonal is good, the rest bad."""

    row_title: str
    column_title: str
    labels: tuple[str, ...]
    shades: tuple[tuple[float, ...], ...]  # 0 to 1
    shown: tuple[tuple[str, ...], ...]
    caption: str = ""


Chart: TypeAlias = Plot | Histogram | Bars | Forest | Heatmap
