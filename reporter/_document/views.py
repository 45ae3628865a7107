"""What the interactive explorer offers, without reference to any widget library."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from reporter._core.arrays import Bools, Ints
from reporter._document.blocks import Block, Heading
from reporter._messages import Text

State: TypeAlias = Mapping[Text, Any]  # each control's value, by its name


@dataclass(frozen=True)
class Choice:
    name: Text  # also its label
    # (label, value) pairs, a few hundred at most, given the values of the controls before this one
    options: Callable[[State], Sequence[tuple[Text, Any]]]


@dataclass(frozen=True)
class Slider:
    name: Text
    low: float
    high: float
    step: float  # integers throughout give an integer slider
    start: float


@dataclass(frozen=True)
class Drawing:
    blocks: tuple[Block, ...] = ()
    rows: Ints | None = None  # items to page through below the blocks, in order


@dataclass(frozen=True)
class View:
    title: Text
    controls: tuple[Choice | Slider, ...]
    draw: Callable[[State, Bools], Drawing]  # the mask holds the items that pass the slice and search


@dataclass(frozen=True)
class Explorer:
    """Filters above, a tab per view, and below each view a page of its items."""

    heading: Heading
    summary: tuple[Block, ...]
    filters: tuple[Choice, ...]  # slice, and for a comparison the system and fixed or broken
    searchable: bool
    matching: Callable[[State, str], Bools]  # the filters' values and the search text to a mask
    views: tuple[View, ...]  # their state includes the filters' values
    page: Callable[[State, Ints], tuple[Block, ...]]  # the examples for a few rows
