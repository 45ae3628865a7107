"""Tables as numpy.savetxt and R's write.table write them, rewritten as ordinary delimited text."""

import csv
import io
import re
from collections.abc import Collection
from dataclasses import replace

from reporter._core.errors import InputError
from reporter._readers.cells.numbers import NUMBER_PATTERN
from reporter._readers.source.files import File
from reporter._readers.source.text import head_of
from reporter._readers.tables.delimiters import SPACES, find_delimiter, raw_rows
from reporter._readers.tables.headers import count_names

_COMMENTS = re.compile(rb"((?:#[^\n]*\n)*)# ([^\n]*)\n")
_R_TEXT = r'"(?:[^"\\\n]|\\.)*"'
_R_CELL = rf'(?:{_R_TEXT}|[^"\s,;]+)'
_R_START = re.compile(rf"({_R_CELL}(?:[ \t]{_R_CELL})*)\n({_R_TEXT}([ \t]){_R_CELL}(?:\3{_R_CELL})*)(?:\n|$)")


def ordinary_table(file: File, names: Collection[str]) -> tuple[File, str] | None:
    """The file, with every row still on its line, and its delimiter; None if it is of neither kind."""
    return _from_savetxt(file, names) or _from_write_table(file)


def _from_savetxt(file: File, names: Collection[str]) -> tuple[File, str] | None:
    """The header is the last comment at the top, if it has a name for each column."""
    comments = _COMMENTS.match(file.data)
    if comments is None:
        return None
    body = file.data[comments.end() :]
    head = head_of(body)
    delimiter = find_delimiter(head, None, ())
    if delimiter is None:
        return None
    line = comments[2].decode()
    header, first = (next(raw_rows(text, delimiter))[1] for text in (line, head))
    if len(header) != len(first) and count_names(words := re.split(r"[,;\s]+", line.strip()), names):
        header = words
    if len(header) != len(first) or count_names(first, names) > 1:
        return None
    if not count_names(header, names) and not all(re.match(NUMBER_PATTERN, cell.strip()) for cell in first):
        return None
    if delimiter == SPACES:
        header = [cell.rstrip(",;") for cell in header]
    return replace(file, data=comments[1] + delimiter.join(header).encode() + b"\n" + body), delimiter


def _from_write_table(file: File) -> tuple[File, str] | None:
    """Spaces or tabs separate, text is quoted, and the names of the rows have no header."""
    start = _R_START.match(head_of(file.data))
    if start is None:
        return None
    top, second, delimiter = start.groups()
    header, first = (len(re.findall(_R_CELL, line)) for line in (top, second))
    has_row_names = first == header + 1 and (top.startswith('"') or bool(re.match(r'"\d+"', second)))
    if not has_row_names and not (first == header and delimiter == " " and top.startswith('"')):
        return None
    # R escapes quotes, but not backslashes.
    text = f'""{delimiter}' * has_row_names + file.data.decode().replace('\\"', '""')
    rows = csv.reader(io.StringIO(text, newline="\n"), delimiter=delimiter, strict=True)
    written = io.StringIO()
    try:
        csv.writer(written, lineterminator="\n").writerows(rows)
    except csv.Error:
        raise InputError(
            f"{file.name}, line {rows.line_num}: a quoted cell is not closed. Save it with write.csv."
        ) from None
    return replace(file, data=written.getvalue().encode()), ","
