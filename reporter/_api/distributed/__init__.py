"""Evaluate on Dask. This file imports nothing of it, so that any caller may ask `holds_dask`.

Inputs are cut into pieces (`pieces`), whose rows are brought together on the workers (`routing`). Each piece
is read and scored as one machine would do it, and the client stacks the compact results (`scoring`).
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
