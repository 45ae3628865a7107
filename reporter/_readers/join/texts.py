"""The columns of a pair that hold the expected texts and the system's."""

from collections.abc import Sequence

from reporter._core.errors import InputError
from reporter._messages import msg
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


def note_shared_first_row(pair: Pair, expected: Column, prediction: Column) -> None:
    """Two tables of long texts that start alike may both have a header whose name is not known."""
    if pair.options.header is not None or pair.is_one_table or not expected.is_whole:
        return
    if any(table.has_header or table.is_lines for table in (pair.truth, pair.predictions)):
        return
    if expected.untyped and prediction.untyped and expected.array[0] == prediction.array[0]:
        expected.log.assume(
            msg(
                "The first row of {truth} and {predictions} is the same, and was scored.",
                truth=pair.truth.name,
                predictions=pair.predictions.name,
            ),
            msg("If it is a header, pass --header; if not, --no-header."),
        )


def one_prediction(pair: Pair, role: Role, truth: Sequence[Column]) -> Column:
    found = pair.prediction_columns(role, truth)
    if not found:
        raise pair.predictions.lacks(role)
    if len(found) > 1:
        raise InputError(f"{role.flag} was given more than once, but a system has one column. Name that one.")
    read_as("predictions", *found)
    return found[0]
