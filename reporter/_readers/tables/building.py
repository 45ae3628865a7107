"""The one way in which the cells of a file become a table."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from reporter._core.arrays import Ints
from reporter._core.errors import EmptyInput
from reporter._readers.column import Column
from reporter._readers.objects import mended
from reporter._readers.source.files import File
from reporter._readers.table import Table


def file_table(
    file: File,
    cells: Sequence[Any],
    headers: Sequence[str | None] | None = None,
    places: Sequence[int] | Ints | None = None,
    unit: str = "line",
    **traits: Any,
) -> Table:
    """Build a table from each column's cells. Places default to 1, 2, 3; `traits` are fields of `Column`."""
    if not cells or not len(cells[0]):
        raise no_rows(file)
    headers = headers or [None] * len(cells)
    places = range(1, len(cells[0]) + 1) if places is None else places
    columns = []
    for position, (values, header) in enumerate(zip(cells, headers, strict=True), 1):
        # The values of a map from id to value are no column that the user could count.
        counts = len(cells) > 1 and (header is not None or headers[0] is None)
        shown = position if counts else None
        column = Column(values, file.name, file.log, mended(header), shown, places, unit, origin=file.origin)
        columns.append(replace(column, **traits))
    return Table(file.name, tuple(columns), file.log)


def no_rows(file: File) -> EmptyInput:
    return EmptyInput(f"{file.name} is empty: it holds no rows. Check that it was written completely.")
