"""Signs that tables which are paired by position have their rows in different orders."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter._core.errors import InputError
from reporter._messages import Text, msg
from reporter._readers.cells.ids import rows_of
from reporter._readers.column import Column
from reporter._readers.names import KNOWN_NAMES, folded
from reporter._readers.options import FileOptions
from reporter._readers.roles.id_columns import Ids, are_ids, distinct_values, whole_numbers
from reporter._readers.table import INDEX, Table

_REMEDY = msg(
    "If they are in another order, the scores are wrong: give both files the same ids. If not, pass "
    "--id-col none."
)


def check_order(
    truth: Table, predictions: Table, used: Collection[Column], options: FileOptions, ids: Ids = (None, None)
) -> None:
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
    for first, second in dict.fromkeys([(truth.leading, predictions.leading), *alike]):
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
            name = (
                INDEX
                if unusual in (truth.unnamed_index, predictions.unnamed_index)
                and (first.is_index or second.is_index)
                else unusual.header or unusual.position
            )
            raise InputError(
                f"{first.name} holds {'the same' if (rows >= 0).all() else 'many of the same'} values as "
                f"{second.name}, in another order. Pass "
                f"--id-col {name} to join by it, "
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
    if not (differing or agreed):
        # The truth is often a shuffled sample that keeps its ids, with predictions in the same order.
        if ids[0] is not None and (options.id_col is not None or _is_shuffled(ids[0])):
            note_lone_ids(ids[0], predictions.name, options)
        if ids[1] is not None:
            note_lone_ids(ids[1], truth.name, options)
    if differing and not agreed:
        predictions.log.assume(
            msg(
                "{predictions} was paired with {truth} by position, although its column {column} does not "
                "match the other file’s rows.",
                predictions=predictions.name,
                truth=truth.name,
                column=differing[0].title,
            ),
            _REMEDY,
            "warning",
        )


def note_lone_ids(ids: Column, other: Text, options: FileOptions) -> None:
    """Warn if ids that the other side lacks are out of order. Ids such as hashes show no order."""
    values = distinct_values(ids)
    if values is None or options.id_col == "none":
        return
    stems = pc.utf8_rtrim(values, "0123456789")
    numbers = None
    if pc.count_distinct(stems).as_py() == 1:
        numbers = whole_numbers(pc.utf8_slice_codeunits(values, len(stems[0].as_py())))
    if values.equals(values.sort()) or (
        options.id_col is None if numbers is None else (np.diff(numbers) > 0).all()
    ):
        return
    ids.log.assume(
        msg(
            "{file} was paired with {other} by position, although its ids in column {column} are out of "
            "order.",
            file=ids.source,
            other=other,
            column=ids.title,
        ),
        _REMEDY,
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
