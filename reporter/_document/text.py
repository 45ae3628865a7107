"""Users' text, cut to size for blocks."""

from reporter._messages import Message, Text, msgn

EXCERPT_LENGTH = 400


def excerpt(text: Text, limit: int = EXCERPT_LENGTH) -> Text:
    """The start of a user's long text, saying how much is cut."""
    if not isinstance(text, str) or len(text) <= limit + 30:
        return text
    return (text[:limit], cut_note(len(text) - limit))


def cut_note(characters: int) -> Message:
    return msgn("… [{count} more character]", "… [{count} more characters]", characters)
