"""Numbers inside running text."""

import re
from decimal import Decimal

# A dash after a letter, digit or bracket is a hyphen or a subtraction, as in COVID-19 and 10-5.
_NUMBER = re.compile(
    r"""
    (?P<minus> (?<![A-Za-z\d)\]%-]) [-−－] \\?[$€£¥￥]? )?
    (?P<digits>
        (?: \d{1,3} (?: (?:,|\{,\}) \d{3} )+ (?!\d) | \d+ ) (?: [.．]\d+ )?
        | (?<![A-Za-z\d.)\]]) \.\d+
    )
    (?P<exponent> [eE][-+]?\d{1,3} (?![A-Za-z\d]) )?
    """,
    re.VERBOSE,
)
_PLAIN_DIGITS = str.maketrans("．", ".", ",{}")


def numbers_in(text: str) -> list[str]:
    """Each number in the one spelling that its value has: $1,200.00 is "1200"."""
    return [_spelled(*parts) for parts in _NUMBER.findall(text)]


def last_number(text: str) -> str | None:
    found = _NUMBER.findall(text)
    return _spelled(*found[-1]) if found else None


def _spelled(minus: str, digits: str, exponent: str) -> str:
    size = f"{Decimal(digits.translate(_PLAIN_DIGITS) + exponent):f}"
    size = size.rstrip("0").rstrip(".") if "." in size else size
    return f"-{size}" if minus and size != "0" else size
