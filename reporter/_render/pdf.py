"""A report as a PDF, through WeasyPrint."""

import io
import logging
import os
import threading
import warnings
from collections.abc import Iterator, Mapping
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
_writing = threading.Lock()  # the clock and the log are the process's


class PangoMissingError(OSError):
    """WeasyPrint cannot load the system's text layout library."""


def render_pdf(document: Document, attachments: Mapping[str, bytes]) -> bytes:
    weasyprint = _weasyprint()
    page = Painter(document.blocks, "pdf").template("pdf.html", document=document)
    fetcher = weasyprint.URLFetcher(allowed_protocols={"data"})
    files = [
        weasyprint.Attachment(file_obj=io.BytesIO(data), name=name, created=_NO_DATE, modified=_NO_DATE)
        for name, data in attachments.items()
    ]
    with _writing, _stopped_clock(), _noting_missing_glyphs() as missing:
        pdf: bytes = weasyprint.HTML(string=str(page), url_fetcher=fetcher).write_pdf(attachments=files)
    if active_language() == "zh" and missing & set(_COMMON_CHINESE):
        raise InputError(
            "A Chinese PDF needs a Chinese font, and none is installed. Install Noto Sans CJK SC (Debian "
            "package fonts-noto-cjk), or write HTML."
        )
    if missing:
        warnings.warn(missing_font_advice(missing), stacklevel=3)
    return pdf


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
