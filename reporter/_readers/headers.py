"""Where a grid of cells starts: title rows, and whether there is a header."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice

from reporter._readers.names import folded
from reporter._readers.numbers import NUMBER_PATTERN
from reporter._readers.values import PADDING

HEAD_ROWS = 200
_MAX_TITLE_ROWS = 30
_NUMBER = re.compile(NUMBER_PATTERN)
_NOT_NAMES = {"", "nan", "na", "none", "null", "inf", "infinity", "true", "false"}


Rows = dict[int, list[str]]  # those that are not empty, by place


@dataclass(frozen=True)
class Start:
    row: int  # of the header or, without one, of the first data
    is_header: bool
    guessed: bool = False  # by type, not by name


def find_start(head: Sequence[Sequence[str]], names: Collection[str], header: bool | None) -> Start:
    """`head` is the first rows; `names` are the known and requested headers, folded."""
    rows = {place: [cell.strip(PADDING) for cell in row] for place, row in enumerate(head)}
    rows = {place: row for place, row in rows.items() if any(row)}
    first = next(iter(rows), 0)
    if not rows or header is False:
        return Start(first, False)
    named = _named_row(rows, names)
    if named is not None:
        return Start(named, True)
    widths = Counter(map(_filled, rows.values()))
    usual = max(widths, key=lambda width: (widths[width], width))
    needed = min(usual, max(2, usual - 1))
    full = next(place for place, row in rows.items() if _filled(row) + (not row[0]) >= needed)
    if header or _differs_in_type(rows[full], _below(rows, full)):
        return Start(full, True, guessed=not header)
    return Start(next((place for place, row in rows.items() if not _is_comment(row, usual)), first), False)


def count_names(row: Sequence[str], names: Collection[str]) -> int:
    return sum(folded(cell) in names for cell in row if len(cell) < 200 and cell.strip("0123456789.,-"))


def _filled(row: Sequence[str]) -> int:
    return sum(map(bool, row))


def _below(rows: Rows, start: int) -> list[list[str]]:
    return [row for place, row in rows.items() if place > start]


def _is_comment(row: Sequence[str], usual: int) -> bool:
    return row[0].startswith("#") and _filled(row) != usual


def _named_row(rows: Rows, names: Collection[str]) -> int | None:
    """The row with the most known names, of those that have only titles above them."""
    best, best_merit, widest_above = None, (0, 0), 0
    widest = max(map(_filled, rows.values()))
    for place, row in islice(rows.items(), _MAX_TITLE_ROWS):
        known = _fresh_names(rows, place, names) if count_names(row, names) else 0
        width = _filled(row) + (not row[0])
        if known and width >= min(widest, 2) and (known, width) > best_merit:
            below = _below(rows, place)
            stands_out = (
                _filled(row) > widest_above
                or known > 1
                or place - 1 not in rows
                or _differs_in_type(row, below)
            )
            if stands_out and not _is_like_data(row, below, known):
                best, best_merit = place, (known, width)
        if best == place and width >= widest:
            break
        if not row[0].startswith("#"):
            widest_above = max(widest_above, _filled(row))
    return best


def _fresh_names(rows: Rows, place: int, names: Collection[str]) -> int:
    """A name that comes again in its own column is a value, such as the class "question"."""
    row = rows[place]
    # Files joined end to end repeat their whole header, and no header has one name twice.
    others = [other for at, other in rows.items() if at != place and (other != row or len(set(row)) == 1)]
    return len(
        {
            cell
            for column, cell in enumerate(row)
            if count_names([cell], names)
            and not any(other[column : column + 1] == [cell] for other in others)
        }
    )


def _is_like_data(row: list[str], below: list[list[str]], known: int) -> bool:
    """One usual word beside a number, as in "17, answer", is a row of data."""
    numeric = [cell for cell in row if _NUMBER.match(cell)]
    return known == 1 and len(numeric) == 1 and not _differs_in_type(row, below)


def _differs_in_type(row: list[str], below: list[list[str]]) -> bool:
    if not below:
        return False
    columns = [[other[c] for other in below if c < len(other) and other[c]] for c in range(len(row))]
    if (
        len(row) > 1
        and not row[0]
        and all(row[1:])
        and len(columns[0]) == len(below)
        and _is_index(columns[0])
    ):
        return True
    if row == [str(number) for number in range(len(row))]:
        return _is_numbering(row, columns)
    return any(_heads(cell, values) for cell, values in zip(row, columns, strict=True))


def _is_index(values: list[str]) -> bool:
    return len(set(values)) == len(values) and all(value.isdecimal() for value in values)


def _is_numbering(row: list[str], columns: list[list[str]]) -> bool:
    """Whether "0,1,2" is the header that pandas writes for columns without names."""
    if len(row) == 1:
        return len(columns[0]) > 2 and not any(_NUMBER.match(value) for value in columns[0])
    binary = len(row) > 2 and all(value in ("0", "1") for values in columns for value in values)
    values = [value for column in columns for value in column]
    return binary or (len(columns[0]) > 1 and not any(value.isdecimal() for value in values))


def _heads(cell: str, values: list[str]) -> bool:
    if not values or _NUMBER.match(cell) or folded(cell) in _NOT_NAMES:
        return False
    return all(_NUMBER.match(value) for value in values) or all(
        value.lower() in ("true", "false") for value in values
    )
