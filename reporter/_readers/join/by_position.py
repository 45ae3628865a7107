"""Two tables that are paired by position must be equally long."""

import numpy as np
import pyarrow.compute as pc

from reporter._core.arrays import Ints
from reporter._core.errors import InputError
from reporter._messages import msg, msgn, quoted
from reporter._readers.cells.values import is_empty_cell
from reporter._readers.names import KNOWN_NAMES, folded
from reporter._readers.table import Table
from reporter._readers.tables.grids import EMPTY_ROWS, without_rows


def equally_long(first: Table, second: Table, *, blanks_count: bool) -> tuple[Table, Table]:
    """Blank lines at the end are left out, unless they count and the other table has rows for them."""
    if not blanks_count:
        first, second = _without_gaps(first, second), _without_gaps(second, first)
    filled = max(_filled_length(first), _filled_length(second))
    length = min(len(first), len(second)) if blanks_count else max(filled, 1)
    if not filled <= length <= min(len(first), len(second)):
        raise _unequal(first, second, blanks_count)
    return cut_to(first, length, noted=blanks_count), cut_to(second, length, noted=blanks_count)


def cut_to(table: Table, length: int, *, noted: bool = True) -> Table:
    """Drop the rows beyond `length`, if they are all blank."""
    extra = len(table) - length
    if extra <= 0 or _filled_length(table) > length:
        return table
    if noted:
        table.log.assume(
            msgn(
                "{count} blank line at the end of {file} was left out.",
                "{count} blank lines at the end of {file} were left out.",
                extra,
                file=table.name,
            ),
            msg("The other files end before that."),
        )
    return _recounted(table.take(np.arange(length)))


def _recounted(table: Table) -> Table:
    """The blank lines that were left out do not count among the file's rows."""
    if (origin := table.columns[0].origin) is not None:
        table.log.readings.rows[origin] = len(table)
    return table


def _filled_length(table: Table) -> int:
    column = table.columns[0]
    if len(table.columns) > 1 or not column.untyped or not is_empty_cell(column.array[-1:])[0]:
        return len(table)
    filled = np.flatnonzero(~is_empty_cell(column.array))
    return int(filled[-1]) + 1 if len(filled) else 0


def _gaps(table: Table) -> Ints:
    """Find the blank lines among the values of a table of one column."""
    if len(table.columns) > 1 or not table.columns[0].untyped:
        return np.zeros(0, dtype=np.int64)
    return np.flatnonzero(is_empty_cell(table.columns[0].array[: _filled_length(table)]))


def _without_gaps(table: Table, other: Table) -> Table:
    """Under a header, blank lines are empty rows, not missing values, if the counts agree without them."""
    surplus = _filled_length(table) - _filled_length(other)
    if surplus <= 0 or not table.has_header or len(gaps := _gaps(table)) != surplus:
        return table
    return _recounted(without_rows(table, gaps, EMPTY_ROWS))


def _unequal(first: Table, second: Table, blanks_count: bool) -> InputError:
    counts = [len(table) if blanks_count else _filled_length(table) for table in (first, second)]
    longer, shorter = (first, second) if counts[0] > counts[1] else (second, first)
    gaps = _gaps(longer)
    remedy = "Give both one row per item, in the same order, or give both an id column."
    if len(gaps) and not blanks_count:
        remedy = f"{longer.columns[0].where(gaps[0])} is blank: fill it in, or remove it."
    elif abs(counts[0] - counts[1]) == 1:
        remedy = _header_advice(longer, shorter, "--truth-col" if longer is first else "--pred-col") + remedy
    unit = "lines" if first.is_lines and second.is_lines else "items"
    return InputError(f"{first.name} has {counts[0]} {unit} but {second.name} has {counts[1]}. {remedy}")


def _header_advice(longer: Table, shorter: Table, flag: str) -> str:
    column = longer.columns[0]
    if longer.has_header or not column.untyped:
        return ""
    top = column.array[0].as_py()
    if top == "0" == shorter.columns[0].header:
        return "If the “0” at the top of both is pandas’ header, pass --header; if it is data, --no-header. "
    if pc.sum(pc.equal(column.array, top)).as_py() == 1 and (
        not longer.is_lines or folded(top) in KNOWN_NAMES
    ):
        action = "remove it" if top.isdecimal() else f"name it with {flag}"
        return f"If {quoted(top)} at the top of {longer.name} is a header, {action}. "
    if len(shorter.columns) == 1 and shorter.has_header and shorter.columns[0].untyped:
        return f"If {shorter.columns[0].title} at the top of {shorter.name} is data, pass --no-header. "
    return ""
