"""Judgments and a run from whatever holds them, with the texts and metadata of the queries."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa

from reporter._core.context import Annotations
from reporter._core.errors import InputError
from reporter._readers.cells.ids import rows_of, spelled_like
from reporter._readers.column import Column
from reporter._readers.join.annotations import (
    annotations_of,
    at_rows,
    item_texts,
    keyed_annotations,
    keyed_rows,
    metadata_sources,
)
from reporter._readers.join.file_annotations import side_annotations
from reporter._readers.log import Log
from reporter._readers.options import FileOptions
from reporter._readers.paths import InputPath
from reporter._readers.roles.texts import slice_columns
from reporter._readers.table import Table
from reporter._readers.tables.memory import column_of
from reporter._tasks.ranking.read import roles
from reporter._tasks.ranking.read.queries import first_change, first_rows, numbered, query_metadata
from reporter._tasks.ranking.read.ranks import note_ascending
from reporter._tasks.ranking.read.roles import ColumnFlags
from reporter._tasks.ranking.read.score_column import check_score_column, grades_along
from reporter._tasks.ranking.read.sides import ListingTable, Side, side_of_file, side_of_object, side_of_table
from reporter._tasks.ranking.score.inputs import Listing


@dataclass(frozen=True)
class RunInput:
    qrels: Listing
    run: Listing
    annotations: Annotations  # follow `qrels.queries`


def run_input(
    qrels: Any, run: Any, log: Log, *, texts: Any, metadata: Any, ids: Any, clusters: Any = None
) -> RunInput:
    """The judgments and the run may be nested dicts, frames, records or paths."""
    judgments = side_of_object(qrels, "qrels", log, judged=True)
    results = side_of_object(run, "run", log, judged=False)
    if not isinstance(run, Table):
        refuse_empty(judgments.listing, judged=True)
        refuse_empty(results.listing, judged=False)
    _check_scores(judgments, results)
    given = query_annotations(
        judgments.listing.queries, log, texts=texts, metadata=metadata, ids=ids, clusters=clusters
    )
    return _run_input(judgments.listing, results.listing, given)


def _run_input(qrels: Listing, run: Listing, annotations: Annotations) -> RunInput:
    def respelled(own: Listing, other: Listing) -> Listing:
        queries = spelled_like(own.queries, other.queries)
        return replace(own, queries=queries, documents=spelled_like(own.documents, other.documents))

    return RunInput(respelled(qrels, run), respelled(run, qrels), annotations)


def query_annotations(
    queries: pa.Array, log: Log, *, texts: Any, metadata: Any, ids: Any, clusters: Any = None
) -> Annotations:
    if ids is None:
        if not isinstance(clusters, Mapping | pd.Series | None):
            raise InputError(
                "In ranking, clusters must be keyed by query. Pass a dict or a Series indexed by query id, "
                "or name a column of metadata."
            )
        read = partial(keyed_annotations, queries, log, role=roles.QUERY_KEY)
        given = read(texts=texts)
        for source in metadata_sources(metadata, clusters, log):
            given = replace(given, metadata={**given.metadata, **read(metadata=source).metadata})
    elif texts is None and metadata is None and clusters is None:
        raise InputError(
            "In ranking, ids only says which queries the texts and metadata belong to. Leave it out; to "
            "score some of the queries, use select() on the result."
        )
    else:
        keys = column_of(ids, "ids", log)
        listed = annotations_of(keys, ids=keys, texts=texts, metadata=metadata, clusters=clusters)
        rows = keyed_rows(queries, keys)
        given = Annotations(
            texts=None if listed.texts is None else at_rows(listed.texts, rows),
            metadata={name: at_rows(array, rows) for name, array in listed.metadata.items()},
        )
    return given


def read_run(
    qrels: InputPath, run: InputPath, options: FileOptions, flags: ColumnFlags, log: Log
) -> RunInput:
    judgments = side_of_file(qrels, options, flags.of_side(True), log, judged=True)
    results = side_of_file(run, options, flags.of_side(False), log, judged=False)
    refuse_empty(judgments.listing, judged=True)
    refuse_empty(results.listing, judged=False)
    return _from_files(judgments, results, qrels.label, options, flags, log)


def read_run_tables(qrels: Table, run: Table, options: FileOptions, flags: ColumnFlags) -> RunInput:
    """Read the rows of some whole queries."""
    judgments = side_of_table(qrels, flags.of_side(True), True)
    results = side_of_table(run, flags.of_side(False), False)
    if len(run) and flags.rank is None and not isinstance(run, ListingTable):
        note_ascending(results.listing, run.name, run.log)
    judgments = Side(judgments.listing) if isinstance(qrels, ListingTable) else judgments
    # The flags were checked against the first rows, and a partition may lack the table that has them.
    checked = replace(flags, query=None, document=None)
    return _from_files(judgments, results, qrels.name, options, checked, qrels.log)


def refuse_empty(listing: Listing, *, judged: bool) -> None:
    if not len(listing):
        name = "The judgments (qrels) are" if judged else "The run is"
        raise InputError(f"{name} empty. Give at least one query with one document.")


def _from_files(
    judgments: Side, results: Side, name: str, options: FileOptions, flags: ColumnFlags, log: Log
) -> RunInput:
    roles.check_flags_found(flags, judgments.table, results.table)
    if flags.score is None and flags.rank is None:
        _check_scores(judgments, results)
    keys = judgments.listing.queries
    given = side_annotations(options, log, len(keys), keys, flags.query_key, keyed_only=True)
    if judgments.table is not None and judgments.queries is not None:
        given = with_own_columns(given, judgments.table, judgments.queries, keys, options)
    elif options.text_col:
        raise InputError(f"{name} has no columns for --text-col. Give the queries’ texts with --texts.")
    return _run_input(judgments.listing, results.listing, given)


def _check_scores(judgments: Side, results: Side) -> None:
    if results.table is not None and results.documents is not None:
        grades = partial(grades_along, results.listing, judgments.listing)
        check_score_column(results.table, [results.queries, results.documents], grades)


def with_own_columns(
    given: Annotations, table: Table, queries: Column, keys: pa.Array, options: FileOptions
) -> Annotations:
    """Add the texts and metadata that stand beside the judgments."""
    distinct, owners = numbered(queries)
    rows = rows_of(keys, distinct)
    metadata = query_metadata(slice_columns(table, options, given.metadata), owners)
    named = [table.pick(name, "--text-col") for name in options.text_col]
    columns = named or table.matches(roles.QUERY_TEXT, [queries])[:1]
    texts = given.texts
    if texts is None and columns:
        texts = item_texts(columns)
        if named and (row := first_change(texts, owners)) is not None:
            raise named[0].error(
                row, "the text changes within a query. Give --text-col the queries’ own text."
            )
        texts = texts.take(first_rows(owners)[rows])
    return Annotations(
        None, texts, {**given.metadata, **{name: array.take(rows) for name, array in metadata.items()}}
    )
