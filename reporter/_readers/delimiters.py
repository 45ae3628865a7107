"""Which character separates a text's columns."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice

from reporter._readers import limits
from reporter._readers.headers import HEAD_ROWS, count_names

SPACES = " "  # any run of spaces and tabs
_CANDIDATES = {"csv": ",;\t|", "tsv": "\t,;", None: "\t;,| "}

Row = tuple[int, list[str]]  # the line on which it starts, and its cells


def head_of(data: bytes) -> str:
    end = 0
    for _ in range(HEAD_ROWS):
        end = data.find(b"\n", end) + 1
        if not end:
            return data.decode()
    return data[:end].decode()


def raw_rows(text: str, delimiter: str, first_line: int = 1) -> Iterator[Row]:
    """Quotes are ordinary characters."""
    for line, content in enumerate(text.removesuffix("\n").split("\n"), first_line):
        yield line, content.split(None if delimiter == SPACES else delimiter) or [""]


def quoted_rows(text: str, delimiter: str, first_line: int = 1, *, strict: bool = False) -> Iterator[Row]:
    # The limit belongs to the process, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), 16 * limits.MAX_SEGMENT_CHARACTERS))
    # The csv module would end a row at a stray CR. A surrogate can stand in, since UTF-8 holds none.
    has_returns = "\r" in text
    lines = io.StringIO(text.replace("\r", "\ud800"), newline="\n")
    reader = csv.reader(lines, delimiter=delimiter, strict=strict, skipinitialspace=f'{delimiter} "' in text)
    line = first_line
    for cells in reader:
        yield line, ([cell.replace("\ud800", "\r") for cell in cells] if has_returns else cells) or [""]
        line = first_line + reader.line_num


def head_rows(head: str, delimiter: str) -> list[Row]:
    raw = list(raw_rows(head, delimiter))
    if delimiter == SPACES or '"' not in head:
        return raw
    try:
        quoted = list(islice(quoted_rows(head, delimiter), HEAD_ROWS))
    except csv.Error:
        return raw
    swallowed = (
        len(quoted) < len(raw) and _regularity(raw)[0] > _regularity(quoted)[0] - (delimiter == "\t") / 1e6
    )
    return raw if swallowed and _regularity(raw)[1] > 1 else quoted


def find_delimiter(head: str, declared: str | None, names: Collection[str]) -> str | None:
    """None for a single column."""
    best, best_merit = None, (0, 0.0)
    for delimiter in _CANDIDATES[declared]:
        if delimiter not in head:
            continue
        rows = head_rows(head, delimiter)
        share, width = _regularity(rows)
        named = max((count_names(cells, names) for _, cells in rows[:30] if len(cells) > 1), default=0)
        usual = declared is not None and delimiter == _CANDIDATES[declared][0]
        if delimiter == SPACES:
            named = named if share == 1 else 0
        if not (usual or named or (width > 1 and share >= (1 if declared or delimiter == SPACES else 0.9))):
            continue
        if declared == "tsv" and not usual and not named:
            continue
        merit = (named if width > 1 or usual else 0, share if width > 1 else 0.01 * usual)
        if merit > best_merit or (merit == best_merit and best == "," and _has_decimal_commas(rows)):
            best, best_merit = delimiter, merit
    return best


def _has_decimal_commas(rows: list[Row]) -> bool:
    return all(
        cell.replace(",", "", 1).lstrip("-").isdecimal() for _, cells in rows for cell in cells if "," in cell
    )


def _regularity(rows: list[Row]) -> tuple[float, int]:
    """The share of rows that have the commonest width, and that width."""
    widths = Counter(len(cells) for _, cells in rows if any(cells))
    if not widths:
        return 0.0, 1
    width = max(widths, key=lambda width: (widths[width], width))
    return widths[width] / widths.total(), width
