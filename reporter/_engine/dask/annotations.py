"""Texts and metadata that are joined to the whole result, once the pieces are stacked."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter._core.arrays import contiguous
from reporter._core.context import Annotations
from reporter._core.errors import InputError
from reporter._core.evaluation import ID, TEXT, TEXT_LENGTH, Evaluation
from reporter._engine.dask import is_dask
from reporter._engine.dask.frames import collection_source
from reporter._engine.dask.pieces import concat_columns
from reporter._engine.dask.scoring import positions_of
from reporter._engine.dask.survey import first_pass
from reporter._readers.cells.ids import identifiers, rows_of
from reporter._readers.column import Column
from reporter._readers.join.annotations import at_rows, item_texts, keyed_columns, keyed_rows
from reporter._readers.join.file_annotations import side_annotations
from reporter._readers.log import Log
from reporter._readers.names import Role
from reporter._readers.options import FileOptions
from reporter._readers.table import Table
from reporter._tasks.task import AnyTask, Arguments


def with_arguments(
    task: AnyTask, whole: Evaluation[Any], given: Arguments, role: Role, log: Log
) -> Evaluation[Any]:
    """Add the ids, texts and metadata that do not have a row for each row of the input."""
    if not given:
        return whole
    remote = given.get("texts") if is_dask(given.get("texts")) else None
    if remote is not None and given.get("ids") is not None and whole.has_ids:
        raise InputError("texts is on Dask, so it must hold its own ids. Index it by them, and omit ids.")
    local = {name: _computed(values) for name, values in given.items() if values is not remote}
    whole = _annotated(whole, task.annotations_for(whole, local, log))
    return whole if remote is None else _with_remote_texts(whole, remote, role, log)


def with_side_files(
    whole: Evaluation[Any], rows: int, options: FileOptions, role: Role, log: Log, *, keyed_only: bool = False
) -> Evaluation[Any]:
    """Add --texts and --metadata, which have `rows` rows: one for each ignored item too."""
    if options.texts is None and options.metadata is None:
        return whole
    positions, ids = positions_of(whole), None
    if whole.has_ids:
        # An ignored row borrows the first id, so that it neither counts as missing nor shifts the others.
        lenders = np.zeros(rows, dtype=np.int64)
        lenders[positions] = np.arange(len(whole))
        ids = contiguous(whole.items[ID]).take(lenders)
    given = side_annotations(options, log, rows, ids, role, keyed_only=keyed_only)
    return _annotated(whole, given.take(positions))


def _annotated(whole: Evaluation[Any], given: Annotations) -> Evaluation[Any]:
    """A text is of no use for an item whose other texts are gone."""
    added = whole.annotated(given)
    return added.without_texts(whole.text_kept) if whole.text_columns and given.texts is not None else added


def _computed(values: Any) -> Any:
    """These have one value per item, and would reach the client anyway."""
    if isinstance(values, Mapping):
        return {key: _computed(each) for key, each in values.items()}
    return values.compute() if is_dask(values) else values


def _with_remote_texts(whole: Evaluation[Any], texts: Any, role: Role, log: Log) -> Evaluation[Any]:
    """From a Dask Series or frame keyed by id, take every text's length, and the texts of the examples."""
    if not whole.has_ids:
        raise InputError(
            "texts is on Dask with one row per query, but the queries have no ids to find them by. Pass "
            "queries, or give texts a row per candidate."
        )
    keys = contiguous(whole.items[ID])
    source = collection_source(texts, "texts", partial(_keyed_texts, keys.take([0]), role), log)
    found = first_pass(
        {"texts": source}, {"texts": partial(_wanted_texts, keys.filter(whole.text_kept))}, log
    )
    if not len(found["texts"]):
        raise source.empty()
    ids, lengths, kept = zip(*(each for each in found["texts"].found if each is not None), strict=True)
    rows = keyed_rows(keys, replace(concat_columns(ids), log=log))
    return whole.with_columns(
        {TEXT: at_rows(pa.concat_arrays(kept), rows), TEXT_LENGTH: at_rows(pa.concat_arrays(lengths), rows)}
    )


def _keyed_texts(example: pa.Array, role: Role, values: Any, name: str, log: Log) -> Table:
    ids, columns = keyed_columns(values, name, example, role, log)
    return Table(name, (ids, Column(item_texts(columns), name, log)), log)


def _wanted_texts(wanted: pa.Array, table: Table) -> tuple[Column, pa.Array, pa.Array]:
    ids, texts = table.columns
    rows = np.where(rows_of(identifiers(ids), wanted) >= 0, np.arange(len(ids)), -1)
    return ids.holding(ids.cells), pc.utf8_length(texts.array).cast(pa.int32()), at_rows(texts.array, rows)
