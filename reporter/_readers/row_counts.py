"""Two tables that are paired by position must be equally long."""

import numpy as np
import pyarrow.compute as pc

from reporter._core.errors import InputError
from reporter._core.wording import agreeing, counted, quoted
from reporter._readers.table import Table
from reporter._readers.values import is_blank


def equally_long(first: Table, second: Table, *, blanks_count: bool) -> tuple[Table, Table]:
    """Blank lines at the end are left out, unless they count and the other table has rows for them."""
    filled = max(_filled_length(first), _filled_length(second))
    length = min(len(first), len(second)) if blanks_count else max(filled, 1)
    if not filled <= length <= min(len(first), len(second)):
        raise _unequal(first, second, blanks_count)
    return cut_to(first, length, noted=blanks_count), cut_to(second, length, noted=blanks_count)


def cut_to(table: Table, length: int, *, noted: bool = True) -> Table:
    """Without the rows beyond `length`, if they are all blank."""
    extra = len(table) - length
    if extra <= 0 or _filled_length(table) > length:
        return table
    if noted:
        table.log.assume(
            f"{counted(extra, 'blank line')} at the end of {table.name} {agreeing(extra, 'was', 'were')} "
            "left out.",
            "The other files end before that.",
        )
    return table.take(np.arange(length))


def _filled_length(table: Table) -> int:
    column = table.columns[0]
    if len(table.columns) > 1 or not column.untyped or not is_blank(column.array[-1:])[0]:
        return len(table)
    filled = np.flatnonzero(~is_blank(column.array))
    return int(filled[-1]) + 1 if len(filled) else 0


def _unequal(first: Table, second: Table, blanks_count: bool) -> InputError:
    counts = [len(table) if blanks_count else _filled_length(table) for table in (first, second)]
    longer = first if counts[0] > counts[1] else second
    column = longer.columns[0]
    remedy = "Give both one row per item, in the same order, or give both an id column."
    if abs(counts[0] - counts[1]) == 1 and column.untyped and not longer.has_header and not longer.is_lines:
        value = column.array[0]
        if pc.sum(pc.equal(column.array, value)).as_py() == 1:
            flag = "--truth-col" if longer is first else "--pred-col"
            remedy = f"If {quoted(value.as_py())} at the top of {longer.name} is a header, name it with {flag}. {remedy}"
    unit = "lines" if first.is_lines and second.is_lines else "items"
    return InputError(f"{first.name} has {counts[0]} {unit} but {second.name} has {counts[1]}. {remedy}")
