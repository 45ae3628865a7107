"""Two tables that are paired by position must be equally long."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter._core.arrays import Ints
from reporter._core.errors import InputError
from reporter._messages import msg, msgn, quoted
from reporter._readers.cells.ids import rows_of
from reporter._readers.cells.values import is_empty_cell
from reporter._readers.column import Column
from reporter._readers.names import KNOWN_NAMES, folded
from reporter._readers.options import FileOptions
from reporter._readers.roles.id_columns import are_ids, distinct_values, whole_numbers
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


def check_order(truth: Table, predictions: Table, used: Collection[Column], options: FileOptions) -> None:
    """Before pairing by position: refuse keys that are in different orders, and warn of any that differ."""
    if truth is predictions:
        return
    predictions.columns[0].note_join("position")
    if options.id_col == "none":
        return
    by_header = {column.header: column for column in predictions.columns if column.header}
    alike = [(column, by_header[column.header]) for column in truth.columns if column.header in by_header]
    scored = set(used)
    differing, agreed = [], False
    for first, second in dict.fromkeys([(truth.columns[0], predictions.columns[0]), *alike]):
        if first in scored or second in scored:
            continue
        ours, theirs = distinct_values(first), distinct_values(second)
        if ours is None or theirs is None:
            continue
        rows = rows_of(ours, theirs)
        in_place = rows == np.arange(len(rows))
        moved = int(((rows >= 0) & ~in_place).sum())
        # Rows that were numbered afresh say nothing about what they hold.
        renumbered = _counts_rows(theirs)
        if moved and ((rows >= 0).all() or (2 * moved > len(rows) and not renumbered)):
            unusual = second if second.header and folded(first.header or "") in KNOWN_NAMES else first
            raise InputError(
                f"{first.name} holds {'the same' if (rows >= 0).all() else 'many of the same'} values as "
                f"{second.name}, in another order. Pass "
                f"--id-col {unusual.header or unusual.position} to join by it, "
                "or --id-col none to join by position."
            )
        if in_place.all():
            agreed = agreed or not renumbered
        elif renumbered:
            differing += [second] if _counts_rows(ours) and first.header == second.header else []
        elif moved or (first.header is not None and first.header == second.header and are_ids(ours)):
            differing.append(second)
    index = predictions.unnamed_index
    if index is not None and index not in scored and truth.unnamed_index is None and _is_shuffled(index):
        differing.append(index)
    if differing and not agreed:
        truth.log.assume(
            msg(
                "{predictions} was paired with {truth} by position, although its column {column} does not "
                "match the truth’s rows.",
                predictions=predictions.name,
                truth=truth.name,
                column=differing[0].title,
            ),
            msg(
                "If they are in another order, the scores are wrong: give both files the same ids. If not, "
                "pass --id-col none."
            ),
            "warning",
        )


def _counts_rows(values: pa.Array) -> bool:
    numbers = whole_numbers(values)
    return numbers is not None and bool((np.diff(numbers) == 1).all())


def _is_shuffled(index: Column) -> bool:
    """Whether the index holds the numbers of all rows, out of order."""
    values = distinct_values(index)
    numbers = None if values is None else whole_numbers(values)
    return numbers is not None and bool(np.ptp(numbers) < len(numbers) and (np.diff(numbers) != 1).any())
