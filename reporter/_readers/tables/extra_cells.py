"""Rows with more cells than the first, such as the STS benchmark's, which name their sources at the end."""

import re
from collections.abc import Sequence

from reporter._core.errors import InputError
from reporter._messages import msg, msgn
from reporter._readers.cells.numbers import NUMBER_PATTERN, looks_numeric
from reporter._readers.column import place_name
from reporter._readers.table import Table
from reporter._readers.tables.delimiters import Row


def without_extra_cells(table: Table, rows: Sequence[Row], width: int, delimiter: str) -> Table:
    """A stray tab would push text into a column of numbers, so the columns up to the last such are sound.

    Commas and numbers among the extra cells are refused: either may be part of a value that was split.
    """
    line, cells = rows[0]
    is_tsv = delimiter != "\t" and "\t" in cells[0]
    remedy = "tsv if tabs separate the columns" if is_tsv else "lines if each line is one value"
    error = (
        f"{table.name}, line {line} has {len(cells)} cells where {width} are expected. "
        f"Put quotes around text that holds the separator ({delimiter!r}), "
        f"or pass --format {remedy}."
    )
    extra = (cell.strip() for _, cells in rows for cell in cells[width:])
    sound = max((at for at, column in enumerate(table.columns, 1) if looks_numeric(column)), default=0)
    in_place = all(re.match(NUMBER_PATTERN, cells[sound - 1].strip()) for _, cells in rows)
    if (
        delimiter != "\t"
        or sound < 2
        or not in_place
        or any(re.match(NUMBER_PATTERN, cell) for cell in extra)
    ):
        raise InputError(error)
    table.log.assume(
        msgn(
            "{count} row of {file} has extra cells at its end, which were left out.",
            "{count} rows of {file} have extra cells at their end, which were left out.",
            len(rows),
            file=table.name,
        ),
        msg("The first is {first_place}.", first_place=place_name("line", line)),
    )
    return table.with_faults(dict.fromkeys(range(sound, width), error))
