"""Where a grid of cells starts: title rows, and whether there is a header."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from reporter._readers.names import folded
from reporter._readers.numbers import NUMBER_PATTERN
from reporter._readers.values import PADDING

HEAD_ROWS = 200
_MAX_TITLE_ROWS = 30
_NUMBER = re.compile(NUMBER_PATTERN)
_NOT_NAMES = {"", "nan", "na", "none", "null", "inf", "infinity", "true", "false"}


@dataclass(frozen=True)
class Start:
    row: int  # of the header or, without one, of the first data
    is_header: bool
    guessed: bool = False  # by type, not by name


def find_start(head: Sequence[Sequence[str]], names: Collection[str], header: bool | None) -> Start:
    """`head` is the first rows; `names` are the known and requested headers, folded."""
    rows = [[cell.strip(PADDING) for cell in row] for row in head]
    filled = [place for place, row in enumerate(rows) if any(row)]
    if not filled:
        return Start(0, False)
    if header is False:
        return Start(filled[0], False)
    named = _named_row(rows, filled, names)
    if named is not None:
        return Start(named, True)
    widths = Counter(_filled(rows[place]) for place in filled)
    usual = max(widths, key=lambda width: (widths[width], width))
    full = next(
        place
        for place in filled
        if _filled(rows[place]) + (not rows[place][0]) >= min(usual, max(2, usual - 1))
    )
    if header:
        return Start(full, True)
    if _differs_in_type(rows[full], [rows[place] for place in filled if place > full]):
        return Start(full, True, guessed=True)
    return Start(next((place for place in filled if not _is_comment(rows[place], usual)), filled[0]), False)


def _filled(row: Sequence[str]) -> int:
    return sum(map(bool, row))


def _is_comment(row: Sequence[str], usual: int) -> bool:
    return row[0].startswith("#") and _filled(row) != usual


def _named_row(rows: list[list[str]], filled: list[int], names: Collection[str]) -> int | None:
    best, most, widest_title = None, 0, 0
    for place in filled[:_MAX_TITLE_ROWS]:
        row = rows[place]
        known = [column for column, cell in enumerate(row) if len(cell) < 200 and folded(cell) in names]
        if len(known) > most and (_filled(row) > widest_title or len(known) > 1):
            below = [other for other in rows[place + 1 :] if other != row or len(set(row)) == 1]
            # A name that comes again in its own column is a value, such as the class "question".
            fresh = [c for c in known if not any(other[c : c + 1] == [row[c]] for other in below)]
            if len(fresh) > most and not _is_like_data(row, below, len(fresh)):
                best, most = place, len(fresh)
        elif best is not None and known and _filled(rows[best]) == 1 < _filled(row) and _is_title(rows, best):
            best = place
        if not row[0].startswith("#"):
            widest_title = max(widest_title, _filled(row))
    return best


def _is_title(rows: list[list[str]], place: int) -> bool:
    """A lone word such as "Predictions" above wider rows, unless it heads a column beside an index."""
    return bool(rows[place][0])


def _is_like_data(row: list[str], below: list[list[str]], known: int) -> bool:
    """One usual word beside a number, as in "17, answer", is a row of data."""
    numeric = [cell for cell in row if _NUMBER.match(cell)]
    return known == 1 and len(numeric) == 1 and not _differs_in_type(row, [r for r in below if any(r)])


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
    return binary or (
        any(len(values) > 1 and not any(value.isdecimal() for value in values) for values in columns[:1])
        and not any(value.isdecimal() for values in columns for value in values)
    )


def _heads(cell: str, values: list[str]) -> bool:
    if not values or _NUMBER.match(cell) or folded(cell) in _NOT_NAMES:
        return False
    return all(_NUMBER.match(value) for value in values) or all(
        value.lower() in ("true", "false") for value in values
    )
