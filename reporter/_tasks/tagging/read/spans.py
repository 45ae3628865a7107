"""A list of (start, end, type) spans for each sentence."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np

from reporter._messages import msg, msgn
from reporter._readers.column import Column
from reporter._readers.objects import COLLECTIONS, plain
from reporter._tasks.tagging.score.entities import Entities
from reporter._tasks.tagging.score.evaluate import Side
from reporter._tasks.tagging.score.schemes import ANY_SCHEME

_KEYS = (("start", "start_offset"), ("end", "end_offset"), ("type", "label", "entity_group"))
_LAST_POSITION = 2**31 - 1


def span_side(column: Column) -> Side:
    code: dict[str, int] = {}
    found = []
    for row, spans in enumerate(column.objects):
        if not isinstance(spans, COLLECTIONS):
            raise column.error(row, "this is no list. Give a list of tags or spans, or [] for no entities.")
        for span in spans:
            start, end, name = _span(span, column, row)
            found.append((row, start, end, code.setdefault(name, len(code))))
    table = np.array(found, dtype=np.int64).reshape(-1, 4)
    table = table[np.lexsort(table.T[::-1])]
    repeated = ~np.diff(table, axis=0, prepend=-1).any(axis=1)
    if repeated.any():
        column.log.assume(
            msgn(
                "{count} repeated span in {column} was left out.",
                "{count} repeated spans in {column} were left out.",
                int(repeated.sum()),
                column=column.name,
            ),
            msg("The first is at {first_place}.", first_place=column.place(int(table[repeated][0, 0]))),
        )
    rows, starts, ends, codes = table[~repeated].T
    return Side(tuple(code), Entities(rows, starts, ends, codes, np.full(len(rows), ANY_SCHEME)))


def _span(span: Any, column: Column, row: int) -> tuple[int, int, str]:
    if isinstance(span, Mapping):
        span = [next((span[key] for key in keys if key in span), None) for keys in _KEYS]
    match plain(span):
        case [int() | Integral() as start, int() | Integral() as end, str() | Integral() as name] if (
            name != ""
        ):
            if not 0 <= int(start) < int(end) <= _LAST_POSITION:
                raise column.error(
                    row,
                    f"a span runs from {start} to {end}. Count from 0, and end each span after its last "
                    "token, as a Python slice does.",
                )
            return int(start), int(end), str(name)
    raise column.error(
        row,
        'this is neither a list of tags nor one of spans. Write a span as (0, 2, "PER"), or as a dict with '
        "start, end and type, with whole numbers.",
    )
