"""Dask turns a column of lists or dicts into text unless told not to, and that text must not be scored."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from dask import config

from reporter._core.errors import InputError
from reporter._readers.cells.values import first_true, is_text
from reporter._readers.log import Log
from reporter._readers.table import Table

Converter = Callable[[Any, str, Log], Table]

_SETTING = "dataframe.convert-string"
_OF_TEXTS = r"""(?s)^(\[\{?'.*['"}\]]\]|\{'.*\})$"""
_OF_ANYTHING = r"""(?s)^(\[(['"{].*['"}]|[-\d][-\d\s.,e]*)?\]|\{('.*|\d[\d, ]*)\}|set\(\))$"""
_SAMPLE = 100


def refusing_stringified(convert: Converter) -> Converter:
    at_risk = config.get(_SETTING, None) is not False
    return partial(_checked, convert) if at_risk else convert


def _checked(convert: Converter, values: Any, name: str, log: Log) -> Table:
    table = convert(values, name, log)
    for column in table.columns:
        cells = column.cells
        if not isinstance(cells, pa.Array | pa.ChunkedArray) or not is_text(cells.type):
            continue
        # A model may write such text now and then, but not in every row.
        row = None if name == "predictions" else first_true(pc.match_substring_regex(cells, _OF_TEXTS))
        if row is not None or pc.all(pc.match_substring_regex(cells[:_SAMPLE], _OF_ANYTHING)).as_py():
            raise InputError(
                f"{column.name} holds text that spells a list or a dict, as Dask makes of such values. Call "
                f"dask.config.set({{{_SETTING!r}: False}}) before creating the collection."
            )
    return table
