"""Judgments and a run from whatever holds them, with the texts and metadata of the queries."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from reporter._core.context import Annotations
from reporter._core.errors import InputError
from reporter._core.ranking.inputs import Listing
from reporter._readers.annotations import annotations_of, at_rows, joined_texts, keyed_annotations, keyed_rows
from reporter._readers.file_annotations import side_annotations, slice_columns
from reporter._readers.files import File, read_file
from reporter._readers.formats import is_json, parse_table
from reporter._readers.json_text import json_values
from reporter._readers.log import Log
from reporter._readers.memory import column_of, is_frame, table_of
from reporter._readers.options import FileOptions
from reporter._readers.paths import InputPath, is_path
from reporter._readers.ranking import roles
from reporter._readers.ranking.layouts import Trec
from reporter._readers.ranking.nested import is_nested, nested_listing
from reporter._readers.ranking.queries import first_change, first_rows, query_metadata
from reporter._readers.ranking.roles import ColumnFlags
from reporter._readers.ranking.tables import Keys, judgments_of, keys_of, run_of, swapped
from reporter._readers.ranking.trec import TrecFile
from reporter._readers.table import Table

_CONVINCING_STEPS = 10


@dataclass(frozen=True)
class RunInput:
    qrels: Listing
    run: Listing
    annotations: Annotations  # follow `qrels.queries`


@dataclass(frozen=True)
class _Side:
    listing: Listing
    keys: Keys | None = None  # if it was a table, which may have further columns


def run_input(qrels: Any, run: Any, log: Log, *, texts: Any, metadata: Any, ids: Any) -> RunInput:
    """From nested dicts, frames, records or paths."""
    judgments = _from_object(qrels, "qrels", log, judged=True)
    results = _from_object(run, "run", log, judged=False)
    queries = judgments.listing.queries
    if ids is None:
        given = keyed_annotations(queries, log, texts=texts, metadata=metadata, role=roles.QUERY_KEY)
    elif texts is None and metadata is None:
        raise InputError(
            "In ranking, ids only says which queries the texts and metadata belong to. Leave it out; to "
            "score some of the queries, use select() on the result."
        )
    else:
        keys = column_of(ids, "ids", log)
        listed = annotations_of(keys, ids=keys, texts=texts, metadata=metadata)
        rows = keyed_rows(queries, keys)
        given = Annotations(
            texts=None if listed.texts is None else at_rows(listed.texts, rows),
            metadata={name: at_rows(array, rows) for name, array in listed.metadata.items()},
        )
    return RunInput(judgments.listing, results.listing, given)


def read_run(
    qrels: InputPath, run: InputPath, options: FileOptions, flags: ColumnFlags, log: Log
) -> RunInput:
    judgments = _from_file(qrels, options, replace(flags, score=None, rank=None), log, judged=True)
    results = _from_file(run, options, replace(flags, grade=None), log, judged=False)
    tables = [side.keys.table for side in (judgments, results) if side.keys is not None]
    if tables:
        roles.check_flags_found(flags, *tables)
    listing = judgments.listing
    side = side_annotations(
        options, log, len(listing.queries), listing.queries, roles.QUERY_KEY, keyed_only=True
    )
    if judgments.keys is None:
        if options.text_col:
            raise InputError(
                f"{qrels.label} has no columns for --text-col. Give the queries’ texts with --texts."
            )
        return RunInput(listing, results.listing, side)
    metadata = query_metadata(slice_columns(judgments.keys.table, options, side.metadata), listing.owners)
    texts = _query_texts(judgments.keys, listing, options) if side.texts is None else side.texts
    return RunInput(listing, results.listing, Annotations(None, texts, {**side.metadata, **metadata}))


def _query_texts(keys: Keys, listing: Listing, options: FileOptions) -> pa.Array | None:
    named = [keys.table.pick(name, "--text-col") for name in options.text_col]
    columns = named or keys.table.matches(roles.QUERY_TEXT, [keys.queries])[:1]
    if not columns:
        return None
    texts = joined_texts(columns)
    row = first_change(texts, listing.owners)
    if named and row is not None:
        raise columns[0].error(row, "the text changes within a query. Give --text-col the queries’ own text.")
    return texts.take(first_rows(listing.owners))


def _from_object(value: Any, name: str, log: Log, *, judged: bool) -> _Side:
    if is_path(value):
        return _from_file(InputPath(value), FileOptions(), ColumnFlags(), log, judged=judged)
    if isinstance(value, pd.Series | pd.DataFrame):
        value = _with_index_columns(value)
    if not is_frame(value) and hasattr(value, "to_dict"):
        value = value.to_dict()
    if is_nested(value):
        return _Side(nested_listing(list(value.items()), name, log, judged=judged))
    return _from_table(_table(value, name, log), ColumnFlags(), judged)


def _with_index_columns(values: pd.Series | pd.DataFrame) -> pd.Series | pd.DataFrame:
    """Queries and documents may be in the index."""
    index = values.index
    if isinstance(values, pd.Series):
        return (
            values
            if index.nlevels == 1
            else values.reset_index(allow_duplicates=True).set_axis(range(index.nlevels + 1), axis=1)
        )
    named = [name for name in index.names if name is not None and name not in values.columns]
    return values.reset_index(named) if named else values


def _table(value: Any, name: str, log: Log) -> Table:
    if not (is_frame(value) or isinstance(value, Mapping)):
        rows = column_of(value, name, log).objects
        if not rows:
            raise InputError(f"{name} is empty. Give at least one query with one document.")
        value = [row._asdict() if hasattr(row, "_asdict") else row for row in rows]
        if all(isinstance(row, list | tuple) for row in value):
            value = pd.DataFrame(value, dtype=object)
    table = table_of(value, name, log)
    if [column.header for column in table.columns] == list(map(str, range(len(table.columns)))):
        return replace(table, columns=tuple(replace(column, header=None) for column in table.columns))
    return table


def _from_table(table: Table, flags: ColumnFlags, judged: bool) -> _Side:
    keys = keys_of(table, flags)
    return _Side(judgments_of(keys, flags) if judged else run_of(keys, flags), keys)


def _from_file(path: InputPath, options: FileOptions, flags: ColumnFlags, log: Log, *, judged: bool) -> _Side:
    file = read_file(path, "truth" if judged else "predictions", options, log)
    listing = _from_json(file, judged) if is_json(file) else _from_trec(file, options, flags, judged)
    side = (
        _Side(listing)
        if listing
        else _from_table(parse_table(file, options, headers=flags.headers), flags, judged)
    )
    if not judged and flags.rank is None:
        _note_ascending(side.listing, file.name, log)
    return side


def _from_json(file: File, judged: bool) -> Listing | None:
    """None if the file holds records or columns."""
    line_end = file.data.find(b"\n")
    if file.data[:line_end].rstrip().endswith(b"}") and file.format == "jsonl":
        first = json_values(replace(file, data=file.data[:line_end]))[0]
        if not is_nested(first[0]):
            return None
    documents = json_values(file)[0]
    if len(documents) == 1 and isinstance(documents[0], dict) and _wraps_a_table(documents[0]):
        return None
    if not all(map(is_nested, documents)):
        return None
    entries = [entry for document in documents for entry in document.items()]
    if len(documents) > 1 and not any(isinstance(held, dict | list) for _, held in entries):
        return None
    return nested_listing(entries, file.name, file.log, judged=judged)


def _wraps_a_table(document: dict[str, Any]) -> bool:
    """Records under one key, or pandas' "split" layout."""
    firsts = [held[0] for held in document.values() if isinstance(held, list) and held]
    return document.keys() >= {"columns", "data"} or (
        len(firsts) == 1 and isinstance(firsts[0], dict) and roles.names_a_query(firsts[0])
    )


def _from_trec(file: File, options: FileOptions, flags: ColumnFlags, judged: bool) -> Listing | None:
    """None if the file is not plainly TREC's, or the flags ask for other columns."""
    trec = None if options.header else TrecFile.recognised(file)
    if trec is None:
        return None
    usual_keys = all(
        flag is None or not flag.isdecimal() or flag == usual
        for flag, usual in ((flags.query, "1"), (flags.document, "3"))
    )
    wanted = flags.grade or flags.score or flags.rank
    if judged and trec.layout is Trec.RUN and wanted is None:
        raise swapped(file.name)
    if not usual_keys or judged != (trec.layout is Trec.QRELS):
        return None
    if flags.rank in ("4", "rank"):
        by_rank = trec.listing(3)
        return replace(by_rank, values=-by_rank.values)
    if flags.rank or wanted not in (None, str(trec.layout.value + 1), "relevance" if judged else "score"):
        return None
    return trec.listing(trec.layout.value)


def _note_ascending(run: Listing, name: str, log: Log) -> None:
    """Runs are usually written best first, so scores that only ever rise are likely to be distances."""
    for rows in (slice(1000), slice(None)):
        values, queries = run.values[rows], run.owners[rows]
        together = queries[1:] == queries[:-1]
        if np.any(together & (values[1:] < values[:-1])):
            return
    if np.count_nonzero(together & (values[1:] > values[:-1])) >= _CONVINCING_STEPS:
        log.assume(
            f"{name} lists every query’s documents from the lowest score to the highest.",
            "The highest was ranked first. If these are distances or ranks, name their column "
            "with --rank-col.",
            "warning",
        )
