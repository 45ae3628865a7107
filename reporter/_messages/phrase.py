"""Text that gets its words only when it is rendered."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from reporter._messages.catalogues import ENGLISH, translated

Style: TypeAlias = Literal[
    "name",  # a user's label or id inside our sentence
    "strong",
    "muted",
    "code",
    "superscript",
    "matched",  # tokens of an example: in both texts (or in their common subsequence)
    "missing",  # in the truth only
    "extra",  # in the prediction only
    "wrong",  # a predicted label that is not the true one
    "clipped",  # in the truth, but predicted more often
]


class Piece(NamedTuple):
    """A run of rendered text in one style."""

    text: str
    style: Style | None = None


class Phrase(ABC):
    """`plain` renders it in the active language. `str()` gives English, for errors, findings and files."""

    @abstractmethod
    def pieces(self) -> list[Piece]: ...

    def __str__(self) -> str:
        return english(self)


# A str is shown as it is: users' text, numbers and symbols. A tuple's members follow each other with no gap.
Text: TypeAlias = str | Phrase | tuple["Text", ...]


@dataclass(frozen=True)
class Span(Phrase):
    text: Text
    style: Style

    def pieces(self) -> list[Piece]:
        return [Piece(plain(self.text), self.style)]


def pieces(text: Text) -> list[Piece]:
    """The text in the active language, with neighbouring unstyled runs as one."""
    if isinstance(text, str):
        return [Piece(text)] if text else []
    runs: list[Piece] = []
    for piece in _unmerged(text, []):
        if runs and piece.style is None and runs[-1].style is None:
            runs[-1] = Piece(runs[-1].text + piece.text)
        elif piece.text:
            runs.append(piece)
    return runs


def _unmerged(text: Text, found: list[Piece]) -> list[Piece]:
    if isinstance(text, str):
        found.append(Piece(text))
    elif isinstance(text, tuple):
        for part in text:
            _unmerged(part, found)
    else:
        found += text.pieces()
    return found


def plain(text: Text) -> str:
    return text if isinstance(text, str) else "".join(piece.text for piece in _unmerged(text, []))


def english(text: Text) -> str:
    with translated(ENGLISH):
        return plain(text)
