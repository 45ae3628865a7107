"""Phrases for errors and reprs, which are plain English strings. Reports use `reporter._messages`."""

from collections.abc import Sequence

from reporter import _messages
from reporter._messages import Text, english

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


def quoted(name: object) -> str:
    return english(_messages.quoted(name))


def listed(phrases: Sequence[Text], limit: int = 3, total: int | None = None) -> str:
    return english(_messages.listed(phrases, limit, total))
