"""Per-item scores from a column, where a cell may be a gap."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter._core.arrays import Bools, Floats, to_numpy
from reporter._readers.cells.numbers import NUMBER_PATTERN, in_plain_digits, numbers
from reporter._readers.cells.values import first_true, is_number, is_text, trimmed
from reporter._readers.column import Column

_GAP = r"(?i)^(|#?n/a|na|<na>|nan|null|none)$"
_LIKE_SCORE = rf"{NUMBER_PATTERN}|(?i)^(true|false|yes|no|[-+]?inf(inity)?)$"
_WORDS = r"[A-Za-z] [A-Za-z]|\p{Han}"
_LARGEST = 1e100  # a variance must not overflow


def score_values(column: Column) -> Floats:
    """Read numbers, with true as 1, false as 0 and NaN for a gap."""
    array, gaps = column.array, _gaps(column.array)
    if gaps.all():
        return np.full(len(column), np.nan)
    if gaps.any() and _is_readable(array.type):
        # Gaps are filled while the column is read, so that an error still names the right row.
        array = array if is_text(array.type) else array.cast(pa.float64(), safe=False)
        column = column.holding(pc.if_else(pa.array(gaps), pa.scalar(0).cast(array.type), array))
    values = np.where(gaps, np.nan, numbers(column, booleans=True))
    if (row := first_true(np.abs(values) > _LARGEST)) is not None:
        raise column.error(row, f"{values[row]:g} is too large to average. Rescale the score.")
    return values


def holds_scores(column: Column) -> bool:
    """Whether most values are numbers or booleans. The rest, if any, then get an error when read."""
    array = column.array.filter(~_gaps(column.array))
    if not is_text(array.type):
        return len(array) > 0 and _is_readable(array.type)
    # Normalizing whole prompts and responses would be slow, and could not make numbers of them.
    candidates = in_plain_digits(array.filter(pc.invert(pc.match_substring_regex(array, _WORDS))))
    return bool(2 * to_numpy(pc.match_substring_regex(candidates, _LIKE_SCORE)).sum() > len(array))


def _gaps(array: pa.Array) -> Bools:
    if is_text(array.type):
        return to_numpy(pc.match_substring_regex(trimmed(array), _GAP).fill_null(True))
    return to_numpy(pc.is_null(array, nan_is_null=True))


def _is_readable(kind: pa.DataType) -> bool:
    return is_text(kind) or is_number(kind) or pa.types.is_boolean(kind)
