"""Text as escaped HTML."""

import re

import regex
from markupsafe import Markup, escape

from reporter._document.blocks import Span, Style, Text, plain
from reporter._render.characters import RTL_RUN, reads_right_to_left, visible
from reporter._render.notes import parser

_LONG_WORD = re.compile(r"[^\s\u3000-\u9fff\uff00-\uffef]{49,}")
_ELEMENTS: dict[Style, str] = {
    "name": "<bdi>{}</bdi>",
    "strong": "<b>{}</b>",
    "muted": '<span class="r-muted">{}</span>',
    "code": '<span class="r-code">{}</span>',
    "superscript": "<sup>{}</sup>",
    "matched": '<span class="r-matched">{}</span>',
    "missing": '<span class="r-missing">{}</span>',
    "extra": '<i class="r-extra">{}</i>',
    "clipped": '<span class="r-clipped">{}</span>',
}


def sentence(text: Text) -> Markup:
    """Left-to-right text, in which right-to-left words cannot reorder their neighbours."""
    return _marked_up(text, isolate=True)


def passage(text: Text) -> Markup:
    """Text that may be wholly a user's. Its element takes its direction from `direction`."""
    return _marked_up(text, isolate=not reads_right_to_left(plain(text)))


def direction(text: Text) -> Markup:
    # Not dir="auto": WeasyPrint ignores it.
    return Markup(' dir="rtl"' if reads_right_to_left(plain(text)) else "")


def _marked_up(text: Text, *, isolate: bool) -> Markup:
    def escaped(words: str) -> str:
        html = _breakable(words)
        return RTL_RUN.sub(r"<bdi>\g<0></bdi>", html) if isolate else html

    def element(span: Span) -> str:
        inner = _breakable(span.text) if span.style == "name" else escaped(span.text)
        return _ELEMENTS[span.style].format(inner)

    parts = (text,) if isinstance(text, str) else text
    return Markup("".join(escaped(part) if isinstance(part, str) else element(part) for part in parts))


def _breakable(words: str) -> str:
    """WeasyPrint cannot break a long word that touches another element, so offer it places to."""
    # `visible` leaves no NUL, so one can stand for the break until the text is escaped.
    marked = _LONG_WORD.sub(lambda word: "\0".join(regex.findall(r"\X{1,8}", word[0])), visible(words))
    return str(escape(marked)).replace("\0", "<wbr>")


def notes(markdown: str) -> Markup:
    return Markup(parser().render(visible(markdown)))
