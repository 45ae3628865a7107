"""Judgments and runs from tables: by header, by flag, or by the layouts that have no header."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from reporter._core.arrays import Floats, owners
from reporter._core.errors import InputError
from reporter._messages import listed, msg
from reporter._readers.cells.ids import identifiers
from reporter._readers.cells.numbers import looks_numeric, numbers
from reporter._readers.cells.values import is_list
from reporter._readers.column import Column, read_as
from reporter._readers.layouts.trec import DOCUMENT_FIELD, Trec, table_layout
from reporter._readers.names import ID, Role
from reporter._readers.table import Table
from reporter._tasks.ranking.read import roles
from reporter._tasks.ranking.read.queries import numbered, row_place, unrolled
from reporter._tasks.ranking.read.ranks import counts_up, holds_ranks
from reporter._tasks.ranking.read.roles import ColumnFlags, find_column
from reporter._tasks.ranking.score.inputs import Listing


@dataclass(frozen=True)
class Keys:
    """A table with one row per query and document, and those two columns."""

    table: Table
    queries: Column
    documents: Column

    @property
    def rest(self) -> list[Column]:
        return self.table.others([self.queries, self.documents])

    def listing(self, values: Floats) -> Listing:
        documents = identifiers(self.documents).cast(pa.large_string())
        return Listing(*numbered(self.queries), documents, values, partial(row_place, self.documents))


def keys_of(table: Table, flags: ColumnFlags) -> Keys:
    queries = find_column(table, roles.QUERY, flags.query)
    documents = find_column(table, roles.DOCUMENT, flags.document, [queries])
    if table.has_header:
        if queries is not None and documents is None:
            documents = table.find(replace(roles.DOCUMENT_ID, names=ID.names), None, [queries])
        elif queries is None and documents is not None:
            queries = table.find(replace(roles.QUERY_ID, names=ID.names), None, [documents])
    elif table_layout(table, roles.HEADERS) is not None:
        queries = queries or table.columns[0]
        documents = (
            table.columns[DOCUMENT_FIELD] if documents is None or documents.position == 2 else documents
        )
    elif 2 <= len(table.columns) <= 4 or flags.grade or flags.score or flags.rank:
        free = iter(table.others([queries, documents]))
        queries, documents = queries or next(free, None), documents or next(free, None)
    if queries is None or documents is None:
        found = {roles.QUERY_ID: queries, roles.DOCUMENT_ID: documents}
        raise lacking(table, *(role for role, column in found.items() if column is None))
    if not is_list(documents.array.type):
        return Keys(table, queries, documents)
    flat = unrolled_table(table, documents)
    if len(flat) == 0:
        raise InputError(
            f"{documents.name} is empty in every row. Give at least one query with one document."
        )
    return Keys(flat, *(flat.columns[table.columns.index(column)] for column in (queries, documents)))


def judgments_of(keys: Keys, flags: ColumnFlags) -> Listing:
    table, rest = keys.table, keys.rest
    layout = table_layout(table, roles.HEADERS)
    if layout is Trec.RUN and flags.grade is None:
        raise swapped(table.name)
    taken = [keys.queries, keys.documents]
    # BEIR and ranx call the grade "score".
    grades = table.find(roles.GRADE, flags.grade, taken) or next(
        iter(table.matches(roles.SCORE, taken)), None
    )
    if grades is None and not rest:
        table.log.assume(
            msg("{source} has no grades.", source=table.name),
            msg("Every document that it lists counts as grade 1."),
        )
        return keys.listing(np.ones(len(table)))
    if grades is None and layout is Trec.QRELS:
        grades = table.columns[layout.value]
    if grades is None and (len(rest) > 1 or table.has_header):
        raise lacking(table, roles.GRADE)
    read_as("truth", grades or rest[0])
    return keys.listing(numbers(grades or rest[0], booleans=True))


def run_of(keys: Keys, flags: ColumnFlags) -> Listing:
    table, rest = keys.table, keys.rest
    taken = [keys.queries, keys.documents]
    scores = None if flags.rank else table.find(roles.SCORE, flags.score, taken)
    if scores is None and (ranks := table.find(roles.RANK, flags.rank, taken)) is not None:
        read_as("ranks", ranks)
        return keys.listing(-numbers(ranks, infinite=True))
    if scores is None and (layout := table_layout(table, roles.HEADERS)) is not None:
        scores = table.columns[layout.value]
        if layout is Trec.QRELS:
            table.log.assume(
                msg("{source} has four columns, as judgments do.", source=table.name),
                msg("The last gives the order."),
            )
            if table.columns[1].array[0].as_py() == "Q0":
                return _by_rank_or_score(keys, scores)
    if scores is not None:
        read_as("scores", scores)
        return keys.listing(numbers(scores, infinite=True))
    if not rest:
        table.log.assume(
            msg("{source} has no scores.", source=table.name),
            msg("Each query’s documents are ranked as listed."),
        )
        return keys.listing(-np.arange(len(table), dtype=np.float64))
    if len(rest) == 1:
        return _by_rank_or_score(keys, rest[0])
    if len(rest) == 2 and not table.has_header and all(map(looks_numeric, rest)):
        # Query, document, rank and score, in either order of the last two.
        queries = numbered(keys.queries)[1]
        scored = [column for column in rest if not counts_up(numbers(column, infinite=True), queries)]
        if len(scored) == 1:
            table.log.assume(
                msg("{column} was read as the score.", column=scored[0].name),
                msg("To use another, pass {flag}.", flag="--score-col"),
            )
            read_as("scores", *scored)
            return keys.listing(numbers(scored[0], infinite=True))
    raise lacking(table, roles.SCORE)


def unrolled_table(table: Table, lists: Column) -> Table:
    """A row for each entry of `lists`. Columns of lists as long go with it; other values repeat."""
    lengths = unrolled(lists)[1]
    values = table.matches(roles.SCORE) + table.matches(roles.GRADE, table.matches(roles.RELEVANT))
    columns = []
    for column in table.columns:
        entries, found = unrolled(column) if is_list(column.array.type) else (None, None)
        if entries is not None and found is not None and np.array_equal(found, lengths):
            columns.append(entries)
        elif found is not None and column in values:
            row = int(np.argmax(found != lengths))
            raise column.error(
                row,
                f"this list has length {found[row]}, but the query has {lengths[row]} documents. "
                "Give a value for each.",
            )
        else:
            columns.append(column.take(owners(lengths)))
    return replace(table, columns=tuple(columns))


def lacking(table: Table, *missing: Role) -> InputError:
    if table.columns[0].in_file:
        return table.lacks(*missing)
    usual = {
        roles.QUERY_ID: "query_id",
        roles.DOCUMENT_ID: "doc_id",
        roles.GRADE: "relevance",
        roles.SCORE: "score",
    }
    return InputError(
        f"{table.name}: cannot tell which column holds {listed([role.noun for role in missing])}. "
        f"{table.description} Name the columns {listed([usual[role] for role in missing])} (in a file, pass "
        f"{listed([role.flag for role in missing])})."
    )


def swapped(name: str) -> InputError:
    return InputError(
        f"{name} is laid out as a run, but stands where the judgments belong. Give the judgments (qrels) "
        "first, then the run."
    )


def _by_rank_or_score(keys: Keys, column: Column) -> Listing:
    listing = keys.listing(numbers(column, infinite=True))
    are_ranks = holds_ranks(column, listing.values, listing.owners)
    read_as("ranks" if are_ranks else "scores", column)
    return replace(listing, values=-listing.values) if are_ranks else listing
