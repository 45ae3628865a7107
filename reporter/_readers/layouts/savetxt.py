"""numpy.savetxt, which writes its header as a comment."""

import re
from dataclasses import replace

from reporter._readers.cells.numbers import NUMBER_PATTERN
from reporter._readers.source.files import File
from reporter._readers.source.text import head_of
from reporter._readers.table import Table
from reporter._readers.tables.delimited import delimited_table
from reporter._readers.tables.delimiters import SPACES, find_delimiter, raw_rows
from reporter._readers.tables.headers import Hints, count_names

_COMMENTS = re.compile(rb"((?:#[^\n]*\n)*)# ([^\n]*)\n")


def read(file: File, hints: Hints) -> Table | None:
    """The header is the last comment at the top, if it has a name for each column."""
    comments = _COMMENTS.match(file.data)
    if comments is None or hints.is_free_text or hints.header is False:
        return None
    body = file.data[comments.end() :]
    head = head_of(body)
    delimiter = find_delimiter(head, None, ())
    if delimiter is None:
        return None
    line = comments[2].decode()
    header, first = (next(raw_rows(text, delimiter))[1] for text in (line, head))
    if len(header) != len(first) and count_names(words := re.split(r"[,;\s]+", line.strip()), hints.names):
        header = words
    if len(header) != len(first) or count_names(first, hints.names) > 1:
        return None
    if not count_names(header, hints.names) and not all(
        re.match(NUMBER_PATTERN, cell.strip()) for cell in first
    ):
        return None
    if delimiter == SPACES:
        header = [cell.rstrip(",;") for cell in header]
    data = comments[1] + delimiter.join(header).encode() + b"\n" + body
    return delimited_table(replace(file, data=data), delimiter, hints)
