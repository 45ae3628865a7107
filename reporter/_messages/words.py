"""Users' names inside our sentences, and our own words at the start of one."""

from dataclasses import dataclass

from reporter._messages.message import Message, msg
from reporter._messages.phrase import Phrase, Piece, Span, Text, pieces


def shortened(text: str, limit: int) -> str:
    """Cut from the middle, since long names often differ only at the end."""
    if len(text) <= limit:
        return text
    tail = limit // 3
    return text[: limit - tail - 1] + "…" + text[len(text) - tail :]


def quoted(name: object) -> Message:
    """A user's label, id or name. Its style keeps a right-to-left name from reordering the sentence."""
    return msg("“{name}”", name=Span(name if isinstance(name, Phrase) else shortened(str(name), 48), "name"))


@dataclass(frozen=True)
class Capitalized(Phrase):
    message: Message

    def pieces(self) -> list[Piece]:
        (words, value), *rest = self.message.fields()
        return pieces((words[0].upper() + words[1:], value, *rest) if words else (capitalized(value), *rest))


def capitalized(text: Text) -> Text:
    """A message with a capital first letter. Users' text and symbols such as nDCG stay as they are."""
    return Capitalized(text) if isinstance(text, Message) else text
