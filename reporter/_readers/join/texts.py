"""The columns of a pair that hold the expected texts and the system's."""

from collections.abc import Sequence

from reporter._core.errors import InputError
from reporter._readers.column import Column, read_as
from reporter._readers.join.pairing import Pair
from reporter._readers.names import Role
from reporter._readers.roles.texts import with_numbered


def expected_texts(pair: Pair, role: Role, prediction_role: Role) -> list[Column]:
    """Find the column of expected texts, or several such as "ref1" and "ref2"."""
    found = pair.truth_columns(role, prediction_role)
    if not pair.options.truth_col:
        found = with_numbered(pair.truth, found)
    if not found:
        raise pair.lacks(role, prediction_role)
    read_as("truth", *found)
    return found


def one_prediction(pair: Pair, role: Role, truth: Sequence[Column]) -> Column:
    found = pair.prediction_columns(role, truth)
    if not found:
        raise pair.predictions.lacks(role)
    if len(found) > 1:
        raise InputError(f"{role.flag} was given more than once, but a system has one column. Name that one.")
    read_as("predictions", *found)
    return found[0]
