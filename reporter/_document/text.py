"""Users' text, cut to size for blocks."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from reporter._messages import Message, Text, msgn

_excerpt_length = ContextVar("excerpt_length", default=400)
_UNCUT_LENGTH = 50_000


@contextmanager
def uncut() -> Iterator[None]:
    """Examples that are made inside the block hold their texts whole, as the explorer shows them."""
    token = _excerpt_length.set(_UNCUT_LENGTH)
    try:
        yield
    finally:
        _excerpt_length.reset(token)


def is_uncut() -> bool:
    return excerpt_length() == _UNCUT_LENGTH


def excerpt_length() -> int:
    return _excerpt_length.get()


def excerpt(text: Text, limit: int | None = None) -> Text:
    """The start of a user's long text, saying how much is cut."""
    limit = limit or excerpt_length()
    if not isinstance(text, str) or len(text) <= limit + 30:
        return text
    return (text[:limit], cut_note(len(text) - limit))


def cut_note(characters: int) -> Message:
    return msgn("… [{count} more character]", "… [{count} more characters]", characters)
