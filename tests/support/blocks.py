"""Read a composer's blocks in tests."""

from dataclasses import fields, is_dataclass

from reporter._document.blocks import Span
from reporter._document.composer import Layout
from reporter._tasks.registry import composer_for


def composer_of(result, **layout):
    return composer_for(result._evaluation, Layout(**layout))


def within(value, kind):
    """Every block, span or string of a kind, at any depth."""
    if isinstance(value, kind):
        yield value
    elif is_dataclass(value):
        for member in fields(value):
            yield from within(getattr(value, member.name), kind)
    elif isinstance(value, tuple | list):
        for part in value:
            yield from within(part, kind)


def wording(value):
    return " ".join(within(value, str))


def marks(text):
    return [(span.style, span.text) for span in within(text, Span)]
