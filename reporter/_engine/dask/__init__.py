"""Evaluate on Dask. This file imports nothing of it, so that any caller may ask `holds_dask`.

A first pass (`survey`) learns what pairing needs. Rows that belong together then move to one piece (`rows`,
`queries`), each piece is read and scored as on one machine, and the client stacks the results (`scoring`).
"""

from collections.abc import Mapping
from itertools import islice

_MOST_COLUMNS = 1000  # a longer mapping is keyed by id, and not worth a search


def is_dask(value: object) -> bool:
    return type(value).__module__.partition(".")[0] == "dask" and hasattr(value, "__dask_graph__")


def holds_dask(*values: object) -> bool:
    """Whether any value is a Dask collection, or a mapping of columns with one among them."""
    return any(
        any(map(is_dask, islice(value.values(), _MOST_COLUMNS)))
        if isinstance(value, Mapping)
        else is_dask(value)
        for value in values
    )
