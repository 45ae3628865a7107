"""One side of a run's evaluation, the judgments or the results, from an object or a file."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from reporter._core.errors import InputError
from reporter._messages import listed, msg, quoted
from reporter._readers.column import Column, read_as
from reporter._readers.formats import is_json, parse_table
from reporter._readers.layouts.harness import has_keys
from reporter._readers.layouts.harnesses import refuse_log
from reporter._readers.layouts.trec import Trec
from reporter._readers.layouts.trec_file import TrecFile
from reporter._readers.log import Log
from reporter._readers.names import ID
from reporter._readers.objects import mended
from reporter._readers.options import FileOptions
from reporter._readers.paths import InputPath, is_path
from reporter._readers.source.files import File, read_file
from reporter._readers.table import Table
from reporter._readers.tables.json_text import json_values
from reporter._readers.tables.memory import column_of, is_frame, table_of
from reporter._tasks.ranking.read import roles
from reporter._tasks.ranking.read.nested import is_nested, nested_listing
from reporter._tasks.ranking.read.query_rows import held_column, holds_collections
from reporter._tasks.ranking.read.ranks import note_ascending
from reporter._tasks.ranking.read.roles import ColumnFlags
from reporter._tasks.ranking.read.tables import judgments_of, keys_of, run_of, swapped
from reporter._tasks.ranking.score.inputs import Listing

_COMMENT = re.compile(rb"^#([ \t][^\n]*)?$", re.MULTILINE)


@dataclass(frozen=True)
class Side:
    listing: Listing
    table: Table | None = None  # if it came from one, which may have further columns
    queries: Column | None = None  # of that table
    documents: Column | None = None  # if it has a row for each


class ListingTable(Table):
    """A listing that was read already, as a table to which the user's column flags do not apply."""


def listing_table(listing: Listing, name: str, log: Log, *, judged: bool) -> Table:
    cells = {
        "query_id": listing.queries.take(listing.owners),
        "doc_id": listing.documents,
        "relevance" if judged else "score": pa.array(listing.values),
    }
    entries = range(1, len(listing) + 1)
    columns = (Column(each, name, log, header, None, entries, "entry") for header, each in cells.items())
    return ListingTable(name, tuple(columns), log)


def side_of_object(value: Any, name: str, log: Log, *, judged: bool) -> Side:
    if isinstance(value, Table):
        return side_of_table(value, ColumnFlags(), judged)
    if is_path(value):
        return side_of_file(InputPath(value), FileOptions(), ColumnFlags(), log, judged=judged)
    if isinstance(value, pd.Series | pd.DataFrame):
        value = _with_index_columns(value)
    if not is_frame(value) and hasattr(value, "to_dict"):
        value = value.to_dict()
    if is_nested(value, ColumnFlags()):
        return Side(nested_listing(list(value.items()), name, log, judged=judged))
    return side_of_table(_table(value, name, log), ColumnFlags(), judged)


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
            if len(widths := {len(row) for row in value}) > 1:
                raise InputError(
                    f"The rows of {name} have {min(widths)} to {max(widths)} values. Give each a "
                    "query, a document "
                    "and a value, or pass a dict keyed by query."
                )
            value = pd.DataFrame(value, dtype=object)
    return frame_table(value, name, log)


def frame_table(value: Any, name: str, log: Log) -> Table:
    table = table_of(
        _with_index_columns(value) if isinstance(value, pd.Series | pd.DataFrame) else value, name, log
    )
    if [column.header for column in table.columns] == list(map(str, range(len(table.columns)))):
        return replace(table, columns=tuple(replace(column, header=None) for column in table.columns))
    return table


def side_of_table(table: Table, flags: ColumnFlags, judged: bool) -> Side:
    if not len(table):  # none of a partition's queries has results
        nothing = pa.array([], pa.large_string())
        return Side(Listing(nothing, np.zeros(0, np.int32), nothing, np.zeros(0), table.columns[0].place))
    flags = ColumnFlags() if isinstance(table, ListingTable) else flags
    if not judged:
        table.columns[0].note_join("query")
    queries = roles.find_column(table, (*roles.QUERY, ID), flags.query) if holds_collections(table) else None
    if queries is not None and (held := held_column(table, flags, judged=judged)) is not None:
        read_as("queries", queries)
        read_as("documents", held)
        entries = list(zip(queries.objects, held.objects, strict=True))
        return Side(nested_listing(entries, table.name, table.log, judged=judged), table, queries)
    keys = keys_of(table, flags)
    read_as("queries", keys.queries)
    read_as("documents", keys.documents)
    return Side(
        judgments_of(keys, flags) if judged else run_of(keys, flags), keys.table, keys.queries, keys.documents
    )


def side_of_file(
    path: InputPath, options: FileOptions, flags: ColumnFlags, log: Log, *, judged: bool
) -> Side:
    file = read_file(path, "truth" if judged else "predictions", options, log)
    refuse_log(file)
    listing = _from_json(file, flags, judged) if is_json(file) else _from_trec(file, options, flags, judged)
    if listing:
        side = Side(listing)
        file.note_format("JSON" if is_json(file) else "TREC", len(listing))
        log.readings.joins |= {} if judged else {file.origin: "query"}
    else:
        table = parse_table(_without_comments(file), options, headers=flags.headers)
        side = side_of_table(roles.without_column_numbers(table, flags), flags, judged)
    if not judged and flags.rank is None:
        note_ascending(side.listing, file.name, log)
    return side


def _from_json(file: File, flags: ColumnFlags, judged: bool) -> Listing | None:
    """The listing in a file keyed by query, or None if the file holds records or columns."""
    if has_keys(file, "paragraphs", "qas"):  # SQuAD, which the general readers can name
        return None
    line_end = file.data.find(b"\n")
    if file.data[:line_end].rstrip().endswith(b"}") and file.format == "jsonl":
        first = json_values(replace(file, data=file.data[:line_end]))[0]
        if not is_nested(first[0], flags):
            return None
    documents = json_values(file)[0]
    if len(documents) == 1 and isinstance(documents[0], dict) and _wraps_a_table(documents[0]):
        return None
    if not all(is_nested(document, flags) for document in documents):
        return None
    if len(documents) == 1:
        documents = [_unwrapped(documents[0], file)]
    entries = [entry for document in documents for entry in document.items()]
    if len(documents) > 1 and not any(isinstance(held, dict | list) for _, held in entries):
        return None
    return nested_listing(entries, file.name, file.log, judged=judged)


def _unwrapped(document: dict[str, Any], file: File) -> dict[str, Any]:
    """The queries under any keys that wrap them, as in {"default": {"test": {query: {document: score}}}}."""
    while wrappers := [key for key, held in document.items() if _holds_dicts(held)]:
        names = listed([quoted(mended(key)) for key in wrappers])
        if len(wrappers) > 1:
            raise InputError(
                f"{file.name} is nested too deeply under each of {names}. Save one split in a file of its "
                "own, as {query: {document: number}}."
            )
        if len(document) > 1:
            file.log.assume(msg("In {file}, only what is under {key} was read.", file=file.name, key=names))
        document = document[wrappers[0]]
    return document


def _holds_dicts(held: Any) -> bool:
    return isinstance(held, dict) and bool(held) and all(isinstance(part, dict) for part in held.values())


def _without_comments(file: File) -> File:
    """Short layouts in plain text have comments as TREC's do. Their lines stay, so that numbers hold."""
    if file.format is not None or not (file.data.startswith(b"#") or b"\n#" in file.data):
        return file
    data = _COMMENT.sub(b"", file.data)
    if not data.strip():
        raise InputError(f"{file.name} is empty but for comments. Check that it was written completely.")
    return replace(file, data=data)


def _wraps_a_table(document: dict[str, Any]) -> bool:
    """Whether the document holds records under one key, or has pandas' "split" layout."""
    firsts = [held[0] for held in document.values() if isinstance(held, list) and held]
    return document.keys() >= {"columns", "data"} or (
        len(firsts) == 1 and isinstance(firsts[0], dict) and roles.names_a_query(firsts[0])
    )


def _from_trec(file: File, options: FileOptions, flags: ColumnFlags, judged: bool) -> Listing | None:
    """The listing in a TREC file, or None if it is not plainly one or the flags ask for other columns."""
    trec = None if options.header else TrecFile.recognised(file, roles.HEADERS)
    if trec is None:
        return None
    # Field 2 never holds documents, so --doc-col 2 is meant for the other file.
    usual_keys = all(
        flag is None or not flag.isdecimal() or flag in usual
        for flag, usual in ((flags.query, ("1",)), (flags.document, ("2", "3")))
    )
    wanted = flags.grade or flags.score or flags.rank
    if judged and trec.layout is Trec.RUN and wanted is None:
        raise swapped(file.name)
    if not usual_keys or judged != (trec.layout is Trec.QRELS):
        return None
    if flags.rank in ("4", "rank"):
        by_rank = Listing(*trec.rows(3))
        return replace(by_rank, values=-by_rank.values)
    if flags.rank or wanted not in (None, str(trec.layout.value + 1), "relevance" if judged else "score"):
        return None
    return Listing(*trec.rows(trec.layout.value))
