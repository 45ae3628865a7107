"""Phrases shared by findings, errors and reports."""

import math
from collections.abc import Sequence

UNDEFINED = "n/a"
_IRREGULAR_PLURALS = {"class": "classes", "query": "queries", "match": "matches", "reply": "replies"}


def plural(thing: object, number: float = 2) -> str:
    noun = str(thing)
    if number == 1:
        return noun
    qualifier, space, head = noun.rpartition(" ")
    return qualifier + space + _IRREGULAR_PLURALS.get(head, head + "s")


def counted(number: int, noun: object) -> str:
    """`counted(1200, "query")` is "1,200 queries"."""
    return f"{number:,} {plural(noun, number)}"


def agreeing(number: int, singular: str, several: str) -> str:
    return singular if number == 1 else several


def shortened(text: str, limit: int) -> str:
    """Cut from the middle, since long names often differ only at the end."""
    if len(text) <= limit:
        return text
    tail = limit // 3
    return text[: limit - tail - 1] + "…" + text[len(text) - tail :]


def quoted(name: object) -> str:
    """A user's label, id or name inside a sentence."""
    return f"“{shortened(str(name), 48)}”"


def listed(phrases: Sequence[object], limit: int = 3, total: int | None = None) -> str:
    """Join as "a, b and c", or "a, b, c and 4 more". `total` counts phrases that were not passed."""
    shown = list(map(str, phrases[:limit]))
    rest = (len(phrases) if total is None else total) - len(shown)
    if rest > 0:
        shown.append(f"{rest:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def decimal(value: float, digits: int = 3, *, signed: bool = False) -> str:
    if math.isnan(value):
        return UNDEFINED
    text = f"{abs(value):,.{digits}f}" if abs(value) < 1e9 else f"{abs(value):.3g}"
    if not text.strip("0."):
        return text
    return ("−" if value < 0 else "+" if signed else "") + text


def percent(share: float) -> str:
    """Never rounds some to none, or most to all."""
    if math.isnan(share):
        return UNDEFINED
    if 0 < share < 0.0005:
        return "<0.1%"
    if 0.9995 <= share < 1:
        return ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.0995 or 0.99 < share < 1 else f"{share:.0%}"
