"""Which columns of a file hold the expected texts, and which the system's."""

import re
from collections.abc import Sequence

from reporter._core.errors import InputError
from reporter._readers.column import Column
from reporter._readers.names import Role, folded
from reporter._readers.pairing import Pair
from reporter._readers.written_lists import with_lists_parsed

_NUMBERED = re.compile(r"(ref|reference|answer|参考|答案)(\d+|[a-d])")


def expected_texts(pair: Pair, role: Role, prediction_role: Role) -> list[Column]:
    """One column, or several such as "ref1" and "ref2"."""
    numbered = [column for column in pair.truth.columns if _NUMBERED.fullmatch(folded(column.header or ""))]
    found = pair.truth_columns(role, prediction_role)
    if not pair.options.truth_col:
        stems = {
            match[1] for column in numbered if (match := _NUMBERED.fullmatch(folded(column.header or "")))
        }
        if not found or folded(found[0].header or "") in stems:
            found = list(dict.fromkeys([*found, *numbered]))
    if not found:
        raise pair.lacks(role, prediction_role)
    return found


def one_prediction(pair: Pair, role: Role, truth: Sequence[Column]) -> Column:
    found = pair.prediction_columns(role, truth)
    if not found:
        raise pair.predictions.lacks(role)
    if len(found) > 1:
        raise InputError(f"{role.flag} was given more than once, but a system has one column. Name that one.")
    return found[0]


def as_lists(columns: Sequence[Column], prediction: Column) -> list[Column]:
    """Parse cells such as ["a", "b"], unless the system writes such text too."""
    bracketed = prediction.untyped and any(
        text.startswith(("[", "{")) for text in prediction.array[:3].to_pylist()
    )
    return [column if bracketed or column.header is None else with_lists_parsed(column) for column in columns]
