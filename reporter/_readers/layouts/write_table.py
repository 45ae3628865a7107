"""R's write.table, which is read by rewriting it as CSV with every row still on its line."""

import csv
import io
import re
from dataclasses import replace

from reporter._core.errors import InputError
from reporter._readers.source.files import File
from reporter._readers.source.text import head_of
from reporter._readers.table import Table
from reporter._readers.tables.delimited import delimited_table
from reporter._readers.tables.headers import Hints

_TEXT = r'"(?:[^"\\\n]|\\.)*"'
_CELL = rf'(?:{_TEXT}|[^"\s,;]+)'
_START = re.compile(rf"({_CELL}(?:[ \t]{_CELL})*)\n({_TEXT}([ \t]){_CELL}(?:\3{_CELL})*)(?:\n|$)")


def read(file: File, hints: Hints) -> Table | None:
    """Spaces or tabs separate, text is quoted, and the names of the rows have no header."""
    if hints.is_free_text or hints.header is False:
        return None
    start = _START.match(head_of(file.data))
    if start is None:
        return None
    top, second, delimiter = start.groups()
    header, first = (len(re.findall(_CELL, line)) for line in (top, second))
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
    return delimited_table(replace(file, data=written.getvalue().encode()), ",", hints)
