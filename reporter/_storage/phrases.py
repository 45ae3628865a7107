"""Messages as JSON, so that a saved note can be shown in any language."""

from typing import Any

from reporter._messages import Message, Phrase, Span, Text, pieces
from reporter._messages.lists import Joined


def text_entry(text: Text) -> Any:
    if isinstance(text, Message):
        args = {
            name: text_entry(value) if isinstance(value, str | Phrase | tuple) else value
            for name, value in text.args.items()
        }
        return {"message": text.template, "plural": text.plural, "args": args}
    if isinstance(text, Joined):
        return {"joined": list(map(text_entry, text.members)), "by": text_entry(text.pattern)}
    if isinstance(text, Span):
        return {"span": text_entry(text.text), "style": text.style}
    if isinstance(text, Phrase):  # a number, which every language writes alike
        return text_entry(
            tuple(words if style is None else Span(words, style) for words, style in pieces(text))
        )
    return text if isinstance(text, str) else list(map(text_entry, text))


def text_from(entry: Any) -> Any:
    """Format 1 holds plain strings."""
    match entry:
        case {"message": str(template), "plural": plural, "args": dict(args)}:
            return Message(template, {name: text_from(value) for name, value in args.items()}, plural)
        case {"joined": list(members), "by": pattern}:
            return Joined(text_from(pattern), tuple(map(text_from, members)))
        case {"span": text, "style": style}:
            return Span(text_from(text), style)
        case list():
            return tuple(map(text_from, entry))
        case str() | int():
            return entry
    raise ValueError("a note is not text")
