"""Which columns of a file hold the expected texts, and which the system's."""

import re
from collections.abc import Sequence

import pyarrow.compute as pc

from reporter._core.errors import InputError
from reporter._readers.column import Column
from reporter._readers.names import Role, folded
from reporter._readers.pairing import Pair
from reporter._readers.table import Table, holds_records
from reporter._readers.values import is_empty_cell, is_text
from reporter._readers.written_lists import with_lists_parsed

_NUMBERED = re.compile(r"(ref|reference|answer|参考|答案)(\d+|[a-d])")
# JSON or a Python literal, unlike "[no answer]" and "[Music] ...".
_STRUCTURED = r"""(?s)^\s*[\[{]\s*([-"'\d\[{].*)?[\]}]\s*$"""


def expected_texts(pair: Pair, role: Role, prediction_role: Role) -> list[Column]:
    """One column, or several such as "ref1" and "ref2"."""
    found = pair.truth_columns(role, prediction_role)
    if not pair.options.truth_col:
        found = with_numbered(pair.truth, found)
    if not found:
        raise pair.lacks(role, prediction_role)
    return found


def with_numbered(table: Table, found: list[Column]) -> list[Column]:
    """Add columns such as "ref1" and "ref2", unless one of another name was found."""
    stems = {
        column: match[1]
        for column in table.columns
        if (match := _NUMBERED.fullmatch(folded(column.header or "")))
    }
    if found and folded(found[0].header or "") not in stems.values():
        return found
    return list(dict.fromkeys([*found, *stems]))


def one_prediction(pair: Pair, role: Role, truth: Sequence[Column]) -> Column:
    found = pair.prediction_columns(role, truth)
    if not found:
        raise pair.predictions.lacks(role)
    if len(found) > 1:
        raise InputError(f"{role.flag} was given more than once, but a system has one column. Name that one.")
    return found[0]


def as_lists(columns: Sequence[Column], prediction: Column, *, records: bool = False) -> list[Column]:
    """Parse cells such as ["a", "b"], unless the system mostly writes such text too."""
    if not any(column.untyped and column.header is not None for column in columns):
        return list(columns)
    if not _is_mostly_structured(prediction):
        return [
            column if column.header is None else with_lists_parsed(column, records=records)
            for column in columns
        ]
    for column in filter(_is_mostly_structured, columns):
        column.log.assume(
            f"The cells of {column.name} were read as text, brackets and all.",
            "Most predictions are written so too. If the cells are lists of alternatives, use JSON Lines.",
        )
    return list(columns)


def _is_mostly_structured(column: Column) -> bool:
    if holds_records(column) or not is_text(column.array.type):
        return False
    written = pc.sum(pc.match_substring_regex(column.array, _STRUCTURED)).as_py() or 0
    return bool(written and 2 * written > (~is_empty_cell(column.array)).sum())
