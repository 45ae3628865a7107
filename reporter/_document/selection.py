"""The items that a block opens in the explorer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias

from reporter._core.arrays import Bools, Ints
from reporter._messages import Text

if TYPE_CHECKING:  # drawing a chart should not wait for pandas
    from reporter._core.slices import Slicing

Rows: TypeAlias = Ints | Bools | Sequence[int]  # row numbers, or a mask

# A comparison's own facet, and its values.
CHANGE = "change"
BROKEN, FIXED, SAME = range(3)
BASELINE = "baseline."  # begins the keys of the baseline's facets
SLICE = "by."


@dataclass(frozen=True)
class Where:
    facet: str
    code: int


@dataclass(frozen=True)
class Subset:
    label: Text  # empty for one item, which is labelled by its name
    rows: Rows | Callable[[], Rows] = field(compare=False)


@dataclass(frozen=True)
class Selection:
    """The items that pass every filter. It becomes a link once it is bound to an explorer."""

    filters: tuple[Where | Subset, ...] = ()
    explorer: Any = field(default=None, compare=False, repr=False)

    def __and__(self, other: "Selection") -> "Selection":
        return Selection(self.filters + other.filters)


Opens: TypeAlias = Selection | None
EVERYTHING = Selection()


def where(facet: str, code: SupportsIndex, *, baseline: bool = False) -> Selection:
    return Selection((Where(BASELINE * baseline + facet, int(code)),))


def in_slice(slicing: "Slicing", code: SupportsIndex) -> Selection:
    return where(SLICE + slicing.column, code)


def subset(label: Text, rows: Rows | Callable[[], Rows]) -> Selection:
    """Any items. Pass a function where finding them is costly: only the explorer calls it."""
    return Selection((Subset(label, rows),))


def item(row: SupportsIndex) -> Selection:
    return subset("", (int(row),))
