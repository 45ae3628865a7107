"""Which character separates a text's columns."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice

from reporter._readers import limits
from reporter._readers.source.text import HEAD_ROWS
from reporter._readers.tables.headers import count_names

SPACES = " "  # any run of spaces and tabs
_CANDIDATES = {"csv": ",;\t|", "tsv": "\t,;", None: "\t;,| "}
_UNFIT = (-1, 0.0)

Row = tuple[int, list[str]]  # the line on which it starts, and its cells


def raw_rows(text: str, delimiter: str, first_line: int = 1) -> Iterator[Row]:
    """Split lines into cells, with quotes as ordinary characters."""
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
    if len(quoted) == len(raw):
        return quoted
    # A stray quote may have swallowed rows. Where both readings are regular, only CSV's quotes are trusted.
    (raw_share, raw_width), (quoted_share, _) = _regularity(raw), _regularity(quoted)
    raw_is_better = raw_share > quoted_share or (raw_share == quoted_share and delimiter == "\t")
    return raw if raw_is_better and raw_width > 1 else quoted


def find_delimiter(head: str, declared: str | None, names: Collection[str]) -> str | None:
    """Choose the separator that shows the most known headers, then the most regular rows, if any does."""
    fits = {mark: _fit(head, mark, declared, names) for mark in _CANDIDATES[declared] if mark in head}
    best = max(fits, key=fits.__getitem__, default=None)
    if best is None or fits[best] == _UNFIT:
        return None
    if best == "," and fits.get(";") == fits[best] and _has_decimal_commas(head_rows(head, ";")):
        return ";"
    return best


def _fit(head: str, delimiter: str, declared: str | None, names: Collection[str]) -> tuple[int, float]:
    rows = head_rows(head, delimiter)
    share, width = _regularity(rows)
    named = max((count_names(cells, names) for _, cells in rows[:30] if len(cells) > 1), default=0)
    if declared is not None and delimiter == _CANDIDATES[declared][0]:
        return named, share if width > 1 else 0
    if width == 1 or (delimiter == SPACES and share < 1):
        return _UNFIT
    # Text in a TSV is full of commas, so there only a header can show another separator.
    is_regular = declared != "tsv" and share >= (1 if declared else 0.9)
    return (named, share) if named or is_regular else _UNFIT


def is_one_decimal_column(head: str) -> bool:
    """Whether a header without a comma stands over values such as 0,25, as European Excel saves them."""
    first, *rest = [line.strip() for line in head.split("\n") if line.strip()] or [","]
    is_header = "," not in first and not first[-1].isdecimal()
    return is_header and all(re.fullmatch(r"-?\d+(,\d+)?", line) for line in rest)


def is_split_decimals(head: str) -> bool:
    """Whether rows such as 0,25 are neither an id and a label nor two columns of the same classes."""
    lines = head.split()
    if not all(re.fullmatch(r"-?\d+(,\d+([eE]-?\d+)?)?", line) for line in lines):
        return False
    pairs = [line.split(",") for line in lines if "," in line]
    wholes, fractions = ({pair[place] for pair in pairs} for place in (0, 1))
    return len(wholes) < len(pairs) and 2 * len(fractions - wholes) > len(fractions) > len(wholes)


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
