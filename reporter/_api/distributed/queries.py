"""Bring all rows of each query to one piece, and join what is keyed by query to the result.

A piece gets a run of queries in their order of first appearance. So input that is listed query by query
hardly moves, and the rows of a query keep their order, which `ties="order"` relies on.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter._api.distributed import is_dask
from reporter._api.distributed.annotations import Whole
from reporter._api.distributed.arguments import partitioned
from reporter._api.distributed.pairing import sketch
from reporter._api.distributed.pieces import Piece, stacked_column
from reporter._api.distributed.routing import Partitioned, Rows, by_target, changed, routed
from reporter._core.arrays import Ints, contiguous, to_numpy
from reporter._core.errors import InputError
from reporter._core.evaluation import ID, TEXT, TEXT_LENGTH
from reporter._readers.cells.ids import identifiers, rows_of
from reporter._readers.column import Column
from reporter._readers.join.annotations import at_rows, item_texts, keyed_columns, keyed_rows
from reporter._readers.log import Log
from reporter._readers.table import Table
from reporter._tasks.ranking.read.queries import numbered
from reporter._tasks.ranking.read.roles import QUERY_KEY


@dataclass(frozen=True)
class QueryColumn:
    table: str
    index: int
    is_text: bool = False  # sentences, of which the client gets hashes

    def numbered(self, piece: Piece) -> tuple[pa.Array, Ints]:
        distinct, owners = numbered(piece.opened(Log())[self.table].columns[self.index])
        return sketch(distinct) if self.is_text else distinct, owners

    def counted(self, piece: Piece) -> tuple[pa.Array, Ints]:
        distinct, owners = self.numbered(piece)
        return distinct, np.bincount(owners).astype(np.int32)


@dataclass(frozen=True)
class Census:
    """Which queries an input has, and where."""

    data: Partitioned
    column: QueryColumn
    queries: pa.Array  # in order of first appearance
    rows: Ints  # of each query
    by_piece: Sequence[Ints]  # each piece's queries, as indexes

    @classmethod
    def of(cls, data: Partitioned, column: QueryColumn) -> Self:
        data, found = data.surveyed(column.counted)
        distinct, counts = zip(*(each for each in found if each is not None), strict=True)
        if len({each.type for each in distinct}) > 1:
            distinct = tuple(each.cast(pa.large_string()) for each in distinct)
        encoded = pa.concat_arrays(distinct).dictionary_encode()
        codes = to_numpy(encoded.indices)
        ends = np.cumsum([0 if each is None else len(each[0]) for each in found])
        rows = np.bincount(codes, np.concatenate(counts)).astype(np.int64)
        return cls(data, column, encoded.dictionary, rows, np.split(codes, ends)[:-1])

    def grouped(self, targets: Ints, count: int) -> Partitioned:
        """`targets` has each query's new piece, or -1 to leave it out."""
        routes = [
            (
                np.setdiff1d(targets[codes], [-1]).tolist(),
                partial(_selected, self.column, self.queries.take(codes), targets[codes].astype(np.int32)),
            )
            for codes in self.by_piece
        ]
        return routed(self.data, routes, count)


def balanced(rows: Ints, pieces: int) -> tuple[Ints, int]:
    """A piece for each query, given its number of rows, and how many pieces that makes."""
    used, targets = np.unique((np.cumsum(rows) - rows) * pieces // rows.sum(), return_inverse=True)
    return targets, len(used)


def in_memory(values: Any) -> Any:
    """For what has one value per query and would reach the client anyway."""
    if isinstance(values, Mapping):
        return {key: in_memory(each) for key, each in values.items()}
    return values.compute() if is_dask(values) else values


def with_remote_texts(whole: Whole, texts: Any, log: Log) -> Whole:
    """From a Dask Series or frame keyed by query: every text's length, and the texts of the examples."""
    if not whole.has_ids:
        raise InputError(
            "texts is on Dask with one row per query, but the queries have no ids to find them by. Pass "
            "queries, or give texts a row per candidate."
        )
    keys = contiguous(whole.items[ID])
    data = partitioned(texts, "texts", log, partial(_keyed_texts, keys.take([0])))
    _, found = data.surveyed(partial(_wanted_texts, keys.filter(whole.text_kept)))
    ids, lengths, kept = zip(*(each for each in found if each is not None), strict=True)
    rows = keyed_rows(keys, replace(stacked_column(ids), log=log))
    return whole.with_columns(
        {TEXT: at_rows(pa.concat_arrays(kept), rows), TEXT_LENGTH: at_rows(pa.concat_arrays(lengths), rows)}
    )


def _selected(column: QueryColumn, queries: pa.Array, targets: Ints, piece: Piece) -> Mapping[int, Rows]:
    distinct, owners = column.numbered(piece)
    rows = rows_of(distinct, queries)
    if (rows < 0).any():
        raise changed(piece.first.name)
    return by_target(targets[rows][owners])


def _keyed_texts(example: pa.Array, values: Any, name: str, log: Log) -> Table:
    ids, columns = keyed_columns(values, name, example, QUERY_KEY, log)
    return Table(name, (ids, Column(item_texts(columns), name, log)), log)


def _wanted_texts(wanted: pa.Array, piece: Piece) -> tuple[Column, pa.Array, pa.Array]:
    ids, texts = piece.opened(Log())["texts"].columns
    rows = np.where(rows_of(identifiers(ids), wanted) >= 0, np.arange(len(ids)), -1)
    return ids.holding(ids.cells), pc.utf8_length(texts.array).cast(pa.int32()), at_rows(texts.array, rows)
