"""Telling a system's column from a copy of the truth that its file carries along."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from reporter._core.errors import InputError
from reporter._readers.cells.written_lists import with_lists_parsed
from reporter._readers.column import Column
from reporter._readers.log import Log
from reporter._readers.objects import COLLECTIONS, plain
from reporter._readers.table import Table

_SAMPLE = 50


def is_copy(column: Column, truth: Column) -> bool:
    """Whether every row holds the truth's value, or one of its alternatives, in whatever type or wrapping."""
    if not _agrees(_head(column), _head(truth)):
        return False
    return bool(column.array.equals(truth.array)) or _agrees(column, truth)


def refuse_copy(column: Column, table: Table, remedy: str) -> None:
    cause = f"{column.name} equals the truth in every row, so it may be a copy of it."
    column.refuse_whole(InputError(f"{cause} {table.description} {remedy}"))


def holds_numbers(column: Column) -> bool:
    return all(isinstance(value, float) for row in _rows(_head(column)) for value in row)


def _head(column: Column) -> Column:
    return column.take(np.arange(min(len(column), _SAMPLE)))


def _agrees(column: Column, truth: Column) -> bool:
    return all(
        ours == theirs or (len(ours) == 1 and ours <= theirs)
        for ours, theirs in zip(_rows(column), _rows(truth), strict=True)
    )


def _rows(column: Column) -> list[set[str | float]]:
    parsed = with_lists_parsed(replace(column, log=Log()), records=True)
    return [_values(cell) for cell in parsed.objects]


def _values(cell: Any) -> set[str | float]:
    cell = plain(cell)
    if isinstance(cell, Mapping):
        cell = list(cell.values())
    if isinstance(cell, COLLECTIONS):
        return {value for member in cell for value in _values(member)}
    text = "" if cell is None else str(cell).strip()
    try:
        return {float(text)}
    except ValueError:
        return {text} if text else set()
