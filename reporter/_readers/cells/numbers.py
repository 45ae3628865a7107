"""Finite numbers from a column, however they were typed."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter._core.arrays import Floats, to_numpy
from reporter._messages import msg, quoted
from reporter._readers.cells.values import first_true, is_empty_cell, is_number, is_text, strings, trimmed
from reporter._readers.column import Column

_NOT_FINITE = "^[-+]?(?i:inf|infinity|nan)$"
_EXPONENT = r"([eE][-+]?\d+)?"
_WITH_POINT = rf"^[-+]?((\d+|[1-9]\d{{0,2}}(,\d{{3}})+)(\.\d*)?|\.\d+){_EXPONENT}$|{_NOT_FINITE}"
_WITH_COMMA = rf"^[-+]?((\d+|[1-9]\d{{0,2}}(\.\d{{3}})+)(,\d*)?|,\d+){_EXPONENT}$|{_NOT_FINITE}"
_GROUP_SPACE = r"\b[ '’](\d{3})"
_FAILED = r"(?i)^\s*([-+]?(nan|inf|infinity)|#[a-z/0]+[!?]|#?n/a|na|<na>|null|none)\s*$"
NUMBER_PATTERN = rf"^\s*[-+−]?(\d[\d.,]*|[.,]\d+){_EXPONENT}\s*%?\s*$"


def numbers(column: Column, *, booleans: bool = False, infinite: bool = False) -> Floats:
    """Read floats, finite unless `infinite`. With `booleans`, true and yes are 1, false and no are 0."""
    array = column.array
    kind = array.type
    if is_number(kind) or pa.types.is_boolean(kind) or pa.types.is_null(kind):
        values = to_numpy(array.cast(pa.float64(), safe=False))
    elif pa.types.is_nested(kind):
        raise column.error(0, "this is a collection. Pass one number per item.")
    else:
        values = _parsed(strings(column), column, booleans)
    bad = first_true(np.isnan(values) if infinite else ~np.isfinite(values))
    if bad is not None:
        cause = "infinite" if np.isinf(values[bad]) else "missing or NaN"
        raise column.error(bad, f"the value is {cause}. Give every item a finite number.")
    return values


def failures_as_zero(array: pa.Array) -> pa.Array:
    """Hide cells such as NaN and #DIV/0! while a column's kind is judged. Reading it then names them."""
    return pc.replace_substring_regex(array, _FAILED, "0") if is_text(array.type) else array


def are_plain_numbers(text: pa.Array) -> bool:
    """Whether Arrow reads every cell as a finite number, which is far quicker to learn than by a pattern."""
    try:
        text[:64].cast(pa.float64())  # a cast is slow to fail on many cells
        return bool(np.isfinite(to_numpy(text.cast(pa.float64()))).all())
    except pa.ArrowInvalid:
        return False


def looks_numeric(column: Column) -> bool:
    """Whether every value that is present is a number, or is written like one."""
    array = column.array
    if not is_text(array.type):
        return is_number(array.type)
    for part in (array[:64], array):
        if are_plain_numbers(part):
            continue
        numeric = to_numpy(pc.match_substring_regex(part, NUMBER_PATTERN).fill_null(False))
        if not numeric.all() and not (numeric.any() and (numeric | is_empty_cell(part)).all()):
            return False
    return True


def in_plain_digits(text: pa.Array) -> pa.Array:
    """With ASCII for full-width digits and the minus sign, and no spaces between thousands."""
    cleaned = pc.replace_substring(trimmed(pc.utf8_normalize(text, form="NFKC")), "−", "-")
    return pc.replace_substring_regex(cleaned, _GROUP_SPACE, r"\1")


def _parsed(text: pa.Array, column: Column, booleans: bool) -> Floats:
    try:
        return to_numpy(text.cast(pa.float64()))
    except pa.ArrowInvalid:
        pass
    cleaned = in_plain_digits(text)
    cleaned = pc.if_else(pa.array(is_empty_cell(cleaned)), None, cleaned)
    if booleans:
        cleaned = pc.replace_substring_regex(cleaned, "(?i)^(true|yes)$", "1")
        cleaned = pc.replace_substring_regex(cleaned, "(?i)^(false|no)$", "0")
    percent = to_numpy(pc.ends_with(cleaned, "%").fill_null(False))
    if percent.any():
        cleaned = trimmed(pc.replace_substring_regex(cleaned, "%$", ""))
        column.log.assume(
            msg("{column} holds percentages.", column=column.name),
            msg("They were read as fractions: 50% is 0.5."),
        )
    cleaned = _with_points(cleaned, text, column)
    values = to_numpy(pc.utf8_ltrim(cleaned, "+").cast(pa.float64()))
    return np.where(percent, values / 100, values)


def _with_points(cleaned: pa.Array, original: pa.Array, column: Column) -> pa.Array:
    not_point, not_comma = (
        first_true(pc.invert(pc.match_substring_regex(cleaned, pattern)))
        for pattern in (_WITH_POINT, _WITH_COMMA)
    )
    if not_point is not None and not_comma is not None:
        row = max(not_point, not_comma)
        cause = "is not a number" if not_point == not_comma else "is not a number written like those above it"
        raise column.error(
            row, f"{quoted(original[row].as_py())} {cause}. Mend it, or choose another column."
        )
    comma = first_true(pc.match_substring(cleaned, ","))
    if comma is None:
        return cleaned
    if not_comma is not None:
        return pc.replace_substring(cleaned, ",", "")
    if not_point is None and not column.decimal_comma:
        raise column.error(
            comma,
            f"the comma in {quoted(original[comma].as_py())} may mark decimals or thousands. "
            "Write the numbers with a decimal point and no other separator.",
        )
    column.log.assume(
        msg("{column} has decimal commas.", column=column.name), msg("A value such as 0,5 was read as 0.5.")
    )
    return pc.replace_substring(pc.replace_substring(cleaned, ".", ""), ",", ".")
