"""Sentences and users' text, prepared for blocks."""

import re

from reporter._messages import Message, Span, Text, msgn, plain

EXCERPT_LENGTH = 400
_QUOTED = re.compile(r"(?<=“)([^“”]+)(?=”)")


def excerpt(text: Text, limit: int = EXCERPT_LENGTH) -> Text:
    """The start of a user's long text, saying how much is cut."""
    if not isinstance(text, str) or len(text) <= limit + 30:
        return text
    return (text[:limit], cut_note(len(text) - limit))


def cut_note(characters: int) -> Message:
    return msgn("… [{count} more character]", "… [{count} more characters]", characters)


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
