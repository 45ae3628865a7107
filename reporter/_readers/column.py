"""A column of values that knows where each came from, so that errors can say so."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa

from reporter._core.arrays import Ints, contiguous
from reporter._core.errors import InputError
from reporter._core.wording import shortened
from reporter._readers.log import Log
from reporter._readers.objects import common_array, spelled_array, without_surrogates


@dataclass(frozen=True, eq=False)
class Column:
    cells: Any  # an Arrow array, or Python objects in a list or an object array
    source: str  # a file's or an argument's name
    log: Log
    header: str | None = None
    position: int | None = None  # from 1, in a table of several columns
    places: Sequence[int] | Ints | None = None  # each value's line or row; None in memory
    unit: str = "line"  # what `places` counts
    untyped: bool = False  # read from text, where every value is a string
    decimal_comma: bool = False  # from a file whose style says that 1,250 is not a thousand
    key: Any = None  # a frame's own name for the column, which may be a number

    def __len__(self) -> int:
        return len(self.cells)

    @cached_property
    def typed(self) -> pa.Array | None:
        """The values in Arrow, perhaps dictionary-encoded; None if they have no common type."""
        if isinstance(self.cells, pa.Array | pa.ChunkedArray):
            return contiguous(self.cells)
        return common_array(self.cells)

    @cached_property
    def array(self) -> pa.Array:
        """The values in Arrow. Values of mixed types are spelled as strings."""
        array = self.typed if self.typed is not None else spelled_array(self.objects)
        return array.dictionary_decode() if pa.types.is_dictionary(array.type) else array

    @cached_property
    def objects(self) -> list[Any]:
        if isinstance(self.cells, pa.Array | pa.ChunkedArray):
            return list(self.cells.to_pylist())
        cells, mended = without_surrogates(self.cells)
        if mended:
            self.log.assume(
                f"{self.where(mended[0])} holds half of a character.",
                f"Such lone surrogates were read as U+FFFD ({len(mended):,} of the values).",
            )
        return cells

    @property
    def title(self) -> str:
        """How a sentence names this column among those of its table."""
        return f"“{shortened(self.header, 48)}”" if self.header else str(self.position or 1)

    @property
    def name(self) -> str:
        return f"{self.source}, column {self.title}" if self.header or self.position else self.source

    @property
    def in_file(self) -> bool:
        return self.places is not None

    def place(self, row: int) -> str:
        return f"position {row}" if self.places is None else f"{self.unit} {self.places[row]}"

    def where(self, row: int) -> str:
        if self.places is None:
            return f"{self.source}[{row}]" + self.name.removeprefix(self.source)
        return f"{self.source}, {self.place(row)}" + self.name.removeprefix(self.source)

    def error(self, row: int, message: str) -> InputError:
        return InputError(f"{self.where(int(row))}: {message}")

    def refuse_whole(self, problem: InputError) -> None:
        """For what is a fault only if it holds for the whole input, which a part of it cannot tell."""
        raise problem

    def take(self, rows: Ints) -> Self:
        in_arrow = isinstance(self.cells, pa.Array | pa.ChunkedArray)
        cells = self.cells.take(rows) if in_arrow else [self.cells[row] for row in rows.tolist()]
        return replace(
            self, cells=cells, places=None if self.places is None else places_at(self.places, rows)
        )

    def holding(self, cells: Any) -> Self:
        """Other values from the same places."""
        return replace(self, cells=cells)


def places_at(places: Sequence[int] | Ints, rows: Ints) -> Ints:
    return rows + places.start if isinstance(places, range) else np.asarray(places)[rows]


def check_same_length(first: Column, *others: Column) -> None:
    if not len(first):
        raise InputError(f"{first.name} is empty. Pass at least one item.")
    for other in others:
        if len(other) != len(first):
            raise InputError(
                f"{first.source} has {len(first)} items but {other.source} has {len(other)}. "
                "Pass one value per item, in the same order."
            )
