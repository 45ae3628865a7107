"""Judgments and runs keyed by query: {query: {document: value}} and its relatives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from reporter._core.arrays import Ints
from reporter._core.errors import InputError
from reporter._messages import Text, listed, msg, msgn, quoted
from reporter._readers.cells.ids import identifiers
from reporter._readers.cells.numbers import numbers
from reporter._readers.column import Column
from reporter._readers.log import Log
from reporter._readers.names import ID, Role, folded
from reporter._readers.objects import COLLECTIONS, mended, plain
from reporter._tasks.ranking.read import roles
from reporter._tasks.ranking.read.queries import numbered
from reporter._tasks.ranking.read.roles import ColumnFlags
from reporter._tasks.ranking.score.inputs import Listing

_MOST_COLUMNS = 100


def is_nested(value: Any, flags: ColumnFlags) -> bool:
    """Whether the value is keyed by query, as opposed to a record or a dict of columns."""
    if not isinstance(value, Mapping):
        return False
    if len(value) > _MOST_COLUMNS:
        return True
    if flags.query is not None and not flags.query.isdecimal() and flags.query in value:
        return False
    others = (*roles.DOCUMENT, roles.RELEVANT, roles.GRADE, roles.SCORE, roles.RANK)
    return _key(value, (*roles.QUERY, ID)) is None or _key(value, others) is None


def nested_listing(entries: Sequence[tuple[Any, Any]], name: str, log: Log, *, judged: bool) -> Listing:
    """`entries` pair each query with its documents."""
    parts = [(query, *_split(query, held, name, judged)) for query, held in entries]
    if judged and (bare := [quoted(mended(query)) for query, documents, _ in parts if not len(documents)]):
        parts = [part for part in parts if len(part[1])]
        log.assume(
            msgn(
                "{count} query in {source} has no judgment at all.",
                "{count} queries in {source} have no judgment at all.",
                len(bare),
                source=name,
            ),
            msg(
                "As in trec_eval, the scores leave out {first_queries}. To count a query as 0, judge a "
                "document 0.",
                first_queries=listed(bare),
            ),
        )
    if not any(len(documents) for _, documents, _ in parts):
        raise InputError(f"{name} is empty. Give at least one query with one document.")
    queries, codes = numbered(Column([query for query, _, _ in parts], f"the queries of {name}", log))
    owners = np.repeat(codes, [len(documents) for _, documents, _ in parts])
    ids = list(chain.from_iterable(documents for _, documents, _ in parts))
    column = Column(ids, name, log, places=_Places(queries, owners, ids), unit="query")  # type: ignore[arg-type]
    documents = identifiers(column).cast(pa.large_string())
    cells = list(chain.from_iterable(values for _, _, values in parts))
    values = numbers(column.holding(cells), booleans=judged, infinite=not judged)

    def place(row: int) -> Text:
        entry = int(np.sum(owners[: row + 1] == owners[row]))
        query = quoted(queries[int(owners[row])].as_py())
        return msg("{source}, query {query}, entry {entry}", source=name, query=query, entry=str(entry))

    return Listing(queries, owners, documents, values, place)


@dataclass(frozen=True)
class _Places:
    """Names a row by its query and document, only when an error needs it."""

    queries: pa.Array
    owners: Ints
    documents: list[Any]

    def __getitem__(self, row: int) -> str:
        query = self.queries[int(self.owners[row])].as_py()
        return f"{quoted(query)}, document {quoted(mended(self.documents[row]))}"


def _split(query: Any, held: Any, name: str, judged: bool) -> tuple[Any, Any]:
    """One query's documents and their values."""
    if isinstance(held, Mapping):
        return held.keys(), held.values()
    if isinstance(held, pd.Series):
        return held.index.tolist(), held.tolist()
    held = plain(held)
    if judged and isinstance(held, str | int) and not isinstance(held, bool):
        held = [held]
    if isinstance(held, COLLECTIONS) and (judged or not isinstance(held, set | frozenset)):
        entries = sorted(held, key=str) if isinstance(held, set | frozenset) else list(held)
        implied = [1] * len(entries) if judged else range(0, -len(entries), -1)
        if not any(isinstance(entry, (Mapping, *COLLECTIONS)) for entry in entries):
            return entries, implied
        if all(isinstance(entry, list | tuple) and len(entry) == 2 for entry in entries):
            return [entry[0] for entry in entries], [entry[1] for entry in entries]
        if all(isinstance(entry, Mapping) for entry in entries):
            document = _key(entries[0], (*roles.DOCUMENT, ID))
            value = _key(entries[0], (roles.GRADE, roles.SCORE) if judged else (roles.SCORE,))
            if document is not None and value is not None:
                return [entry.get(document) for entry in entries], [entry.get(value) for entry in entries]
    value, listing = ("grade", "relevant documents") if judged else ("score", "documents in rank order")
    raise InputError(
        f"{name}, query {quoted(mended(query))}: cannot read this {type(held).__name__} as documents. Give "
        f"{{document: {value}}}, or a list of the {listing}."
    )


def _key(record: Mapping[Any, Any], wanted: tuple[Role, ...]) -> Any:
    keys = {folded(str(key)): key for key in record}
    return next((keys[name] for role in wanted for name in role.names if name in keys), None)
