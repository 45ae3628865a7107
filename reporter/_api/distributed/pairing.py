"""Bring each truth piece the rows of other tables that belong to it: by id, or else by position.

The client joins the id columns alone, with the code that one machine uses, so missing, extra and repeated ids
get the same errors and findings. The other columns then move between the workers.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter._api.distributed.files import for_workers, opened
from reporter._api.distributed.pieces import Piece, stacked_column
from reporter._api.distributed.routing import Partitioned, changed, fetched, recut, spread
from reporter._api.distributed.tasks import task
from reporter._core.arrays import Ints
from reporter._core.digests import row_digests
from reporter._core.errors import InputError
from reporter._readers.cells.ids import identifiers, rows_of
from reporter._readers.cells.values import is_number, is_text
from reporter._readers.column import Column
from reporter._readers.formats import Content
from reporter._readers.join.by_id import prediction_rows
from reporter._readers.join.by_position import check_order
from reporter._readers.join.pairing import Pair, contents
from reporter._readers.log import Log
from reporter._readers.names import ID, Role
from reporter._readers.options import FileOptions, Job
from reporter._readers.roles.id_columns import id_columns
from reporter._readers.table import Table

TRUTH, PREDICTIONS = "truth", "predictions"

Key = Callable[[Mapping[str, Table]], Column]  # the ids of a piece's rows


@dataclass(frozen=True)
class Pairing:
    """How the tables of a piece make a `Pair`. Id columns are given by their index."""

    options: FileOptions
    role: Role
    truth_id: int | None
    prediction_id: int | None = None

    def pair(self, tables: Mapping[str, Table]) -> Pair:
        truth = tables[TRUTH]
        predictions = tables.get(PREDICTIONS, truth)
        wanted = None if self.truth_id is None else truth.columns[self.truth_id]
        ids = None if self.prediction_id is None else predictions.columns[self.prediction_id]
        rows = None
        if wanted is not None and ids is not None and len(ids) < len(wanted):
            rows = rows_of(identifiers(wanted), identifiers(ids)) if len(ids) else np.full(len(wanted), -1)
        # The whole input was checked for rows in another order, which a few rows could only suggest.
        options = replace(for_workers(self.options), id_col="none")
        return Pair(truth, predictions, options, self.role, wanted, ids, rows)


def paired_files(
    job: Job, log: Log, content: Content, role: Role = ID, *, missing_allowed: bool = False
) -> tuple[Partitioned, Pairing]:
    options = job.files
    if job.predictions is None:
        data = spread(opened(job.truth, TRUTH, "truth and predictions", options, log))
        head = data.head(log)[TRUTH]
        found = _indexes(head, head, options, role)
        return data, Pairing(options, role, *found)
    truth_content, predicted_content = contents(options, content)
    truth = spread(opened(job.truth, TRUTH, TRUTH, options, log, truth_content))
    predictions = opened(job.predictions, PREDICTIONS, PREDICTIONS, options, log, predicted_content)
    return paired(truth, predictions, options, role, log, missing_allowed=missing_allowed)


def paired(
    truth: Partitioned,
    other: Partitioned,
    options: FileOptions,
    role: Role,
    log: Log,
    *,
    missing_allowed: bool = False,
    extras_noted: bool = True,
) -> tuple[Partitioned, Pairing]:
    """The truth's pieces, each with its rows of the first table of `other`."""
    heads = [next(iter(side.head(log).items())) for side in (truth, other)]
    (truth_key, truth_head), (other_key, other_head) = heads
    found = _indexes(truth_head, other_head, options, role)
    wanted: list[list[int]] = [[index] if index is not None else [] for index in found]
    if None in found:
        wanted = _suspects(truth_head, other_head, found) if options.id_col != "none" else [[], []]
    if not all(wanted):
        return by_position(truth, other), Pairing(options, role, *found)
    truth, truth_table = skeleton(truth, truth_head, wanted[0], found[:1])
    other, other_table = skeleton(other, other_head, wanted[1], found[1:])
    first, second = id_columns(truth_table, other_table, options, role)
    if first is None or second is None:
        check_order(truth_table, other_table, (), options)
        return by_position(truth, other), Pairing(options, role, *found)
    rows = prediction_rows(first, second, missing_allowed=missing_allowed, extras_noted=extras_noted)
    indexes = truth_table.columns.index(first), other_table.columns.index(second)
    keys = partial(_column, truth_key, indexes[0]), partial(_column, other_key, indexes[1])
    blank = Piece(Piece({other_key: other_head}).opened(Log())).take(np.arange(0))
    return by_rows(truth, other, rows, keys, blank), Pairing(options, role, *indexes)


def by_position(truth: Partitioned, other: Partitioned) -> Partitioned:
    assert truth.lengths is not None
    if len(truth) != len(other):
        raise InputError(
            f"{truth.name} has {len(truth)} items but {other.name} has {len(other)}. Give both one row per "
            "item, in the same order, or give both an id column."
        )
    together = zip(truth.pieces, recut(other, truth.lengths).pieces, strict=True)
    return replace(truth, pieces=[task(beside, *pieces) for pieces in together])


def by_rows(
    truth: Partitioned, other: Partitioned, rows: Ints, keys: tuple[Key, Key], blank: Piece
) -> Partitioned:
    """`rows` is each truth row's row of `other`, or -1. `blank` stands in where a piece gets none."""
    assert truth.lengths is not None
    counts = [int((part >= 0).sum()) for part in np.split(rows, np.cumsum(truth.lengths))[:-1]]
    together = zip(counts, truth.pieces, fetched(other, rows, truth.lengths).pieces, strict=True)
    pieces = [task(partial(_in_order, keys, count, blank), *pair) for count, *pair in together]
    return replace(truth, pieces=pieces)


def skeleton(
    data: Partitioned, head: Table, wanted: Sequence[int], exact: Collection[int | None]
) -> tuple[Partitioned, Table]:
    """The whole table with only the wanted columns filled in. Those that are not `exact` are sketched."""
    filled = {}
    if wanted:
        data, found = data.surveyed(partial(_sketches, wanted, exact))
        by_column = zip(*(each for each in found if each is not None), strict=True)
        filled = {index: stacked_column(parts) for index, parts in zip(wanted, by_column, strict=True)}
    nothing = pa.nulls(len(data))
    columns = (filled.get(index, column.holding(nothing)) for index, column in enumerate(head.columns))
    return data, replace(head, columns=tuple(replace(column, log=head.log) for column in columns))


def _indexes(truth: Table, other: Table, options: FileOptions, role: Role) -> tuple[int | None, int | None]:
    """Of the columns that are ids by their name or a flag. One row is too few to go by content."""
    tables = [table.take(np.arange(1)) for table in (truth, other)]
    first, second = (
        None if column is None else table.columns.index(column)
        for table, column in zip(tables, id_columns(tables[0], tables[1], options, role), strict=True)
    )
    return first, second


def _suspects(truth: Table, other: Table, found: Sequence[int | None]) -> list[list[int]]:
    """The columns that may hold ids under another name, or show that the rows are in another order."""
    shared = {each.header for each in truth.columns} & {each.header for each in other.columns} - {None}
    return [
        [
            index
            for index, column in enumerate(table.columns)
            if len(table.columns) > 1 and (index in (0, known) or column.header in shared)
        ]
        for table, known in zip((truth, other), found, strict=True)
    ]


def _sketches(wanted: Sequence[int], exact: Collection[int | None], piece: Piece) -> list[Column]:
    columns = {index: replace(piece.first.columns[index], log=Log()) for index in wanted}
    return [each if index in exact else each.holding(sketch(each.array)) for index, each in columns.items()]


def sketch(array: pa.Array) -> pa.Array:
    """Short words and numbers as they are, and a hash for a text, which must stay on its worker."""
    if is_number(array.type):
        return array
    if not is_text(array.type):
        return pa.nulls(len(array))
    array = array.cast(pa.large_string())
    is_prose = pc.match_substring_regex(array, r"\s|^.{129}|^[^\x00-\x7f]{12}").fill_null(False)
    if not pc.any(is_prose).as_py():
        return array
    hashes = pa.array(row_digests(array.fill_null(""))).cast(pa.string())
    return pc.if_else(is_prose, pc.binary_join_element_wise("text", hashes, " ").cast(array.type), array)


def _column(key: str, index: int, tables: Mapping[str, Table]) -> Column:
    return tables[key].columns[index]


def beside(truth: Piece | None, other: Piece | None) -> Piece | None:
    return None if truth is None or other is None else Piece(truth.tables | other.tables)


def _in_order(
    keys: tuple[Key, Key], count: int, blank: Piece, truth: Piece | None, other: Piece | None
) -> Piece | None:
    if truth is None or other is None:
        return beside(truth, blank)
    wanted, ids = (
        identifiers(key(piece.opened(Log()))) for key, piece in zip(keys, (truth, other), strict=True)
    )
    rows = rows_of(wanted, ids)
    rows = rows[rows >= 0]
    if not len(rows) == len(other) == count:
        raise changed(f"{truth.first.name} or {other.first.name}")
    return beside(truth, other if np.array_equal(rows, np.arange(count)) else other.take(rows))
