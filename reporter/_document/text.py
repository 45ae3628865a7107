"""Sentences and users' text, prepared for blocks."""

import re
from collections.abc import Iterable

from reporter._document.blocks import Span, Text, plain

EXCERPT_LENGTH = 400
_QUOTED = re.compile(r"(?<=“)([^“”]+)(?=”)")


def excerpt(text: str, limit: int = EXCERPT_LENGTH) -> str:
    """The start of a long text, saying how much is cut."""
    if len(text) <= limit + 30:
        return text
    return f"{text[:limit]}… [{len(text) - limit:,} more characters]"


def with_names(sentence: str) -> Text:
    """Mark what `wording.quoted` set off, so that right-to-left names do not reorder the sentence."""
    if not isinstance(sentence, str):
        return sentence
    parts = _QUOTED.split(sentence)
    if len(parts) == 1:
        return sentence
    return tuple(Span(part, "name") if i % 2 else part for i, part in enumerate(parts))


def joined(*texts: Text) -> Text:
    parts = tuple(part for text in texts for part in (text if isinstance(text, tuple) else (text,)) if part)
    return parts if any(isinstance(part, Span) for part in parts) else plain(parts)


def unbroken(phrases: Iterable[str]) -> str:
    """A list that wraps between its phrases only."""
    return ", ".join(phrase.replace(" ", "\u00a0") for phrase in phrases)
