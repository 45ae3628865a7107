"""A report as one offline page."""

from reporter._document.blocks import Document
from reporter._render.markup.painter import Painter


def render_html(document: Document) -> str:
    return str(Painter(document.blocks, "page").template("page.html", document=document))
