"""HTML to PDF, through WeasyPrint. Importing this module loads it."""

import io
import logging
import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from datetime import UTC, datetime
from typing import Any

try:
    with redirect_stdout(io.StringIO()):  # it prints its own advice before it raises
        import weasyprint
except OSError as error:
    raise OSError(
        "PDF needs the Pango library, which could not be loaded. Install it with "
        "`apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0` (Debian, Ubuntu), "
        "`dnf install pango` (Fedora), `brew install pango` (macOS) or "
        "`conda install -c conda-forge pango`. HTML and every other output work without it."
    ) from error

_NO_DATE = datetime(2000, 1, 1, tzinfo=UTC)
_writing = threading.Lock()  # the clock and the log are the process's


def typeset(
    html: str, attachments: Mapping[str, bytes], zoom: float, single_pages: Sequence[str] | None
) -> tuple[bytes, set[str]] | None:
    """The PDF, and the characters that no font has.

    It is None if an anchor of `single_pages` spans several pages or, if that is empty, the whole does.
    """
    fetcher = weasyprint.URLFetcher(allowed_protocols={"data"})
    files = [
        weasyprint.Attachment(file_obj=io.BytesIO(data), name=name, created=_NO_DATE, modified=_NO_DATE)
        for name, data in attachments.items()
    ]
    with _writing, _stopped_clock(), _noting_missing_glyphs() as missing:
        laid_out = weasyprint.HTML(string=html, url_fetcher=fetcher).render()
        if single_pages is not None and _overflows(laid_out.pages, single_pages):
            return None
        return laid_out.write_pdf(zoom=zoom, attachments=files), missing


def _overflows(pages: Sequence[Any], anchors: Sequence[str]) -> bool:
    spans = [sum(anchor in page.anchors for page in pages) for anchor in anchors]
    return max(spans, default=len(pages)) > 1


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
