"""Dask collections, and in-memory values beside them, as pieces whose rows are paired by position."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

from reporter._api.distributed import holds_dask, is_dask
from reporter._api.distributed.pieces import Piece, placed
from reporter._api.distributed.routing import Partitioned, measured, recut, spread
from reporter._api.distributed.stringified import Converter, guarded
from reporter._api.distributed.tasks import task
from reporter._core.context import Annotations
from reporter._core.errors import InputError
from reporter._readers.cells.values import first_true
from reporter._readers.column import Column
from reporter._readers.join.annotations import annotations_of
from reporter._readers.log import Log
from reporter._readers.table import Table
from reporter._readers.tables.memory import columns_of, table_of

Outcome = TypeVar("Outcome")

_INDEX = "index of "


class Misaligned(InputError):
    """Inputs with equally many partitions turned out to be cut at different rows."""


def as_table(values: Any, name: str, log: Log) -> Table:
    return Table(name, columns_of(values, name, log), log)


def partitioned(values: Any, name: str, log: Log, convert: Converter = as_table) -> Partitioned:
    if not is_dask(values):
        piece = _piece(name, convert, 0, "", values, log)
        if piece is None:
            raise InputError(f"{name} is empty. Pass at least one item.")
        return Partitioned(name, [piece], [len(piece)])
    convert = guarded(convert, name)
    pieces = [
        task(partial(_piece, name, convert, number, f"partition {number}", log=Log()), partition)
        for number, partition in enumerate(_partitions(values, name))
    ]
    return Partitioned(name, pieces)


def inputs_of(
    log: Log, required: Mapping[str, Any], metadata: Any = None, **optional: Any
) -> list[Partitioned]:
    """Each column of a dict of metadata may be partitioned in its own way."""
    given = {name: values for name, values in optional.items() if values is not None}
    inputs = [partitioned(values, name, log) for name, values in {**required, **given}.items()]
    if isinstance(metadata, Mapping):
        return inputs + [
            partitioned(column, f"metadata[{header!r}]", log, partial(_metadata_column, header))
            for header, column in metadata.items()
        ]
    return inputs if metadata is None else [*inputs, partitioned(metadata, "metadata", log, table_of)]


def with_rows_paired(inputs: Sequence[Partitioned], work: Callable[[Partitioned], Outcome]) -> Outcome:
    """Columns of one frame need no counting, so that is tried first."""
    if len({len(each.pieces) for each in inputs}) == 1 and not any(each.is_local for each in inputs):
        try:
            return work(zipped(inputs))
        except Misaligned:
            pass
    return work(aligned(inputs))


def aligned(inputs: Sequence[Partitioned]) -> Partitioned:
    """One input, cut like the first that is on the workers."""
    first, *others = inputs = measured(*inputs)
    if not len(first):
        raise first.empty()
    for other in others:
        if len(other) != len(first):
            raise InputError(
                f"{first.name} has {len(first)} items but {other.name} has {len(other)}. "
                "Pass one value per item, in the same order."
            )
    remote = [each for each in inputs if not each.is_local]
    lengths = (remote[0] if remote else spread(first)).lengths
    assert lengths is not None
    return zipped([recut(each, lengths) for each in inputs])


def zipped(inputs: Sequence[Partitioned]) -> Partitioned:
    together = zip(*(each.pieces for each in inputs), strict=True)
    return replace(inputs[0], pieces=[task(_side_by_side, *pieces) for pieces in together])


def only_column(table: Table) -> Column:
    if len(table.columns) > 1:
        raise InputError(
            f"{table.name} is a table of {len(table.columns)} columns. Pass one of them, as in frame[column]."
        )
    return table.columns[0]


def metadata_in(tables: Mapping[str, Table]) -> Table | None:
    found = [table for name, table in tables.items() if name.startswith("metadata")]
    columns = tuple(column for table in found for column in table.columns)
    return Table("metadata", columns, found[0].log) if found else None


def annotations_in(tables: Mapping[str, Table], items: Column) -> Annotations:
    ids = only_column(tables["ids"]) if "ids" in tables else None
    return annotations_of(items, ids=ids, texts=tables.get("texts"), metadata=metadata_in(tables))


def split_keyed(**arguments: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Of texts and metadata, those that go by position and those that are keyed by id."""
    keyed = {
        name: values
        for name, values in arguments.items()
        if isinstance(values, Mapping)
        and not holds_dask(values)
        and (name == "texts" or (values and all(isinstance(part, Mapping) for part in values.values())))
    }
    return {name: values for name, values in arguments.items() if name not in keyed}, keyed


def _partitions(values: Any, name: str) -> list[Any]:
    if hasattr(values, "numblocks") and values.ndim in (1, 2):
        whole_rows = values if max(values.numblocks[1:], default=1) == 1 else values.rechunk({1: -1})
        return list(whole_rows.to_delayed(optimize_graph=False).ravel())
    if not hasattr(values, "divisions") or not getattr(values, "ndim", 0):
        raise InputError(
            f"{name} is a Dask {type(values).__name__} that does not have one row per item. Pass a Dask "
            "Series or DataFrame, or a Dask array of one or two dimensions."
        )
    # Optimized one by one, two columns of a frame would each repeat its work, and after a shuffle their rows
    # could come in different orders.
    return list(values.to_delayed(optimize_graph=False))


def _piece(name: str, convert: Converter, number: int, part: str, values: Any, log: Log) -> Piece | None:
    if hasattr(values, "__len__") and getattr(values, "ndim", None) != 0 and not len(values):
        return None
    tables = {name: convert(values, name, log)}
    if isinstance(values, pd.Series | pd.DataFrame):
        hashes = pa.array(pd.util.hash_pandas_object(values.index, categorize=False).to_numpy())
        tables[_INDEX + name] = Table(name, (Column(hashes, name, log),), log)
    return Piece({key: placed(table, table.name, number, part) for key, table in tables.items()})


def _metadata_column(header: Any, values: Any, name: str, log: Log) -> Table:
    return table_of({header: values}, "metadata", log)


def _side_by_side(*pieces: Piece | None) -> Piece | None:
    if len({0 if piece is None else len(piece) for piece in pieces}) > 1:
        raise Misaligned(
            "The inputs gave other rows when they were read again. Call persist() on a collection that is "
            "random."
        )
    tables = {name: table for piece in pieces if piece is not None for name, table in piece.tables.items()}
    indexes = {
        name.removeprefix(_INDEX): tables.pop(name).columns[0] for name in list(tables) if _INDEX in name
    }
    for name, index in indexes.items():
        first, expected = next(iter(indexes.items()))
        row = first_true(np.asarray(index.array) != np.asarray(expected.array))
        if row is not None:
            raise InputError(
                f"{first} and {name} have different indexes, first at {expected.where(row)}, so their rows "
                "may not match. Merge them into one frame and pass its columns; to pair them by position, "
                f"pass {name}.values."
            )
    return Piece(tables) if tables else None
