"""A report as a PDF, through WeasyPrint."""

import io
import logging
import os
import threading
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from datetime import UTC, datetime
from typing import Any

from reporter._core.errors import InputError
from reporter._document.blocks import Document
from reporter._messages.catalogues import active_language
from reporter._render.fonts import missing_font_advice
from reporter._render.markup.painter import Painter

_NO_DATE = datetime(2000, 1, 1, tzinfo=UTC)
_COMMON_CHINESE = "第页"  # in every page's footer
_MILLIMETRES = {"A4": (210, 297), "Letter": (215.9, 279.4)}
_SCALES = (1, 1.06, 1.15, 1.3, 1.6, 2)
_writing = threading.Lock()  # the clock and the log are the process's


class PangoMissingError(OSError):
    """WeasyPrint cannot load the system's text layout library."""


def render_pdf(document: Document, attachments: Mapping[str, bytes]) -> bytes:
    weasyprint = _weasyprint()
    painter = Painter(document.blocks, "pdf")
    fetcher = weasyprint.URLFetcher(allowed_protocols={"data"})
    files = [
        weasyprint.Attachment(file_obj=io.BytesIO(data), name=name, created=_NO_DATE, modified=_NO_DATE)
        for name, data in attachments.items()
    ]
    with _writing, _stopped_clock(), _noting_missing_glyphs() as missing:
        # Heights are only estimated, so a page that overflows is set on larger paper and shrunk.
        for scale in _SCALES:
            size = "{:.2f}mm {:.2f}mm".format(*(side * scale for side in _MILLIMETRES[document.paper]))
            page = painter.template("pdf.html", document=document, size=size)
            laid_out = weasyprint.HTML(string=str(page), url_fetcher=fetcher).render()
            if not document.one_page or not _overflows(laid_out.pages, painter):
                break
        pdf: bytes = laid_out.write_pdf(zoom=1 / scale, attachments=files)
    if active_language() == "zh" and missing & set(_COMMON_CHINESE):
        raise InputError(
            "A Chinese PDF needs a Chinese font, and none is installed. Install Noto Sans CJK SC (Debian "
            "package fonts-noto-cjk), or write HTML."
        )
    if missing:
        warnings.warn(missing_font_advice(missing), stacklevel=3)
    return pdf


def _overflows(pages: Sequence[Any], painter: Painter) -> bool:
    spans = [sum(anchor in page.anchors for page in pages) for anchor in painter.chapters]
    return max(spans, default=len(pages)) > 1


def _weasyprint() -> Any:
    try:
        with redirect_stdout(io.StringIO()):  # it prints its own advice before it raises
            import weasyprint
    except OSError as error:
        raise PangoMissingError(
            "PDF needs the Pango library, which could not be loaded. Install it with "
            "`apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0` (Debian, Ubuntu), "
            "`dnf install pango` (Fedora), `brew install pango` (macOS) or "
            "`conda install -c conda-forge pango`. HTML and every other output work without it."
        ) from error
    return weasyprint


@contextmanager
def _stopped_clock() -> Iterator[None]:
    """fontTools stamps embedded fonts with the time, unless this variable gives it one."""
    if "SOURCE_DATE_EPOCH" in os.environ:
        yield
        return
    os.environ["SOURCE_DATE_EPOCH"] = str(int(_NO_DATE.timestamp()))
    try:
        yield
    finally:
        del os.environ["SOURCE_DATE_EPOCH"]


@contextmanager
def _noting_missing_glyphs() -> Iterator[set[str]]:
    """WeasyPrint draws a box for a character that no font has, and only logs it."""
    missing: set[str] = set()

    def note(record: logging.LogRecord) -> bool:
        if not str(record.msg).startswith(".notdef glyph"):
            return not str(record.msg).startswith("Ignored `")  # our stylesheets also serve browsers
        missing.add(record.getMessage().partition('"')[2][:1])
        return False

    logger = logging.getLogger("weasyprint")
    logger.addFilter(note)
    try:
        yield missing
    finally:
        logger.removeFilter(note)
