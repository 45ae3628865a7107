"""Text as escaped HTML."""

import re
from functools import cache
from typing import TYPE_CHECKING

from markupsafe import Markup, escape

from reporter._document.blocks import Span, Style, Text, plain
from reporter._render.characters import RTL_RUN, reads_right_to_left, visible

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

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
        html = str(escape(visible(words)))
        return RTL_RUN.sub(r"<bdi>\g<0></bdi>", html) if isolate else html

    def element(span: Span) -> str:
        inner = escape(visible(span.text)) if span.style == "name" else escaped(span.text)
        return _ELEMENTS[span.style].format(inner)

    parts = (text,) if isinstance(text, str) else text
    return Markup("".join(escaped(part) if isinstance(part, str) else element(part) for part in parts))


@cache
def markdown_parser() -> "MarkdownIt":
    """The dialect of `Notes`: raw HTML stays text, and an image becomes a link."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
    parser.validateLink = lambda url: bool(re.match(r"https?://|mailto:", url, re.IGNORECASE))  # type: ignore[method-assign]
    return parser


def notes(markdown: str) -> Markup:
    return Markup(markdown_parser().render(visible(markdown)))
