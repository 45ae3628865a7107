"""Several texts in a row, joined as the language joins them. Empty ones are left out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from reporter._messages.message import Message, msg, msgn
from reporter._messages.phrase import Phrase, Piece, Span, Text, pieces


@dataclass(frozen=True)
class Joined(Phrase):
    pattern: Message  # puts `second` after `first`
    members: tuple[Text, ...]

    def pieces(self) -> list[Piece]:
        done = pieces(self.members[0])
        for member in self.members[1:]:
            first = tuple(text if style is None else Span(text, style) for text, style in done)
            done = pieces(self.pattern.given(first=first, second=member))
        return done


def _joined(pattern: Message, texts: Iterable[Text]) -> Text:
    members = tuple(text for text in texts if text)
    return Joined(pattern, members) if len(members) > 1 else next(iter(members), "")


def sentences(*texts: Text) -> Text:
    # Translators: between two sentences.
    return _joined(msg("{first} {second}"), texts)


def clauses(texts: Iterable[Text]) -> Text:
    # Translators: between clauses that each could be a sentence.
    return _joined(msg("{first}; {second}"), texts)


def commas(texts: Iterable[Text]) -> Text:
    # Translators: between the members of a list.
    return _joined(msg("{first}, {second}"), texts)


def dotted(*texts: Text) -> Text:
    # Translators: between the facts of a subtitle.
    return _joined(msg("{first} · {second}"), texts)


def listed(texts: Sequence[Text], limit: int = 3, total: int | None = None) -> Text:
    """Join as "a, b and c", or "a, b, c and 4 more". `total` also counts members that were not passed."""
    shown = list(texts[:limit])
    rest = (len(texts) if total is None else total) - len(shown)
    if rest > 0:
        return msgn("{members} and {count} more", "{members} and {count} more", rest, members=commas(shown))
    return _joined(msg("{first} and {second}"), [commas(shown[:-1]), *shown[-1:]])
