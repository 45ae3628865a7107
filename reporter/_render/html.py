"""A report as HTML: one offline page, or a fragment for a notebook."""

from reporter._document.blocks import Document
from reporter._render.markup.inline import within_limit
from reporter._render.markup.painter import Painter


def render_html(document: Document) -> str:
    return str(Painter(document.blocks, "page").template("page.html", document=document))


def render_inline(document: Document) -> str:
    return within_limit(document)
