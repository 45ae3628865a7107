"""Records, each a mapping, as columns."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from reporter._core.errors import InputError
from reporter._readers import limits


def record_columns(records: Sequence[Mapping[Any, Any]], name: str) -> dict[Any, list[Any]]:
    """Make a column per key, with None where a record lacks it."""
    keys = dict.fromkeys(chain.from_iterable(records))
    check_density(len(records), len(keys), sum(map(len, records)), name)
    return {key: [record.get(key) for record in records] for key in keys}


def check_density(rows: int, columns: int, filled: int, name: str) -> None:
    if rows * columns > max(limits.MAX_SPARSE_CELLS, 10 * filled):
        raise InputError(
            f"{name} spreads {filled:,} values over {rows:,} rows and {columns:,} columns, past the limit of "
            f"{limits.MAX_SPARSE_CELLS:,} mostly empty cells. Give every row the same columns."
        )
