"""CoNLL: a token and its tags on each line, and a blank line after each sentence."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter._core.arrays import list_column, offsets_of, to_numpy, unnested
from reporter._core.errors import InputError
from reporter._core.wording import counted
from reporter._readers.cells.values import first_true, is_empty_cell
from reporter._readers.names import folded
from reporter._readers.source.files import File
from reporter._readers.source.text import head_of, split_lines
from reporter._readers.table import Table
from reporter._readers.tables.building import file_table
from reporter._readers.tables.headers import Hints

TAG = re.compile(r"O|[BIMELSU](?:[-_](.+))?")
_DOCUMENT_START = "-DOCSTART-"


def read(file: File, hints: Hints) -> Table | None:
    """A row per sentence, whose cells are lists. Tabs separate the columns if the first line has one."""
    if not hints.is_tagged or file.format == "csv":
        return None
    head = [line.rstrip() for line in head_of(file.data).strip().split("\n") if _DOCUMENT_START not in line]
    filled = list(filter(None, head))
    separator = "\t" if filled and "\t" in filled[0] else None
    rows = [line.split(separator) for line in filled]
    has_header = bool(rows) and _is_header(rows[0], hints)
    if not _has_a_token_per_line(rows[has_header:], has_gaps=len(filled) < len(head)):
        return None
    lines = pc.ascii_rtrim_whitespace(split_lines(file.data))
    kept = np.flatnonzero(~is_empty_cell(lines) & ~to_numpy(pc.starts_with(lines, _DOCUMENT_START)))
    fields, widths = unnested(_fields(lines.take(kept), separator))
    if (odd := first_true(widths != widths[0])) is not None:
        raise InputError(
            f"{file.name}, line {kept[odd] + 1} has {counted(widths[odd], 'column')}, but "
            f"line {kept[0] + 1} has {widths[0]}. Give every token the same columns, "
            "with tabs between if tokens hold spaces."
        )
    headers = fields[: widths[0]].to_pylist() if has_header else None
    starts, kept = offsets_of(widths)[int(has_header) : -1], kept[int(has_header) :]
    firsts = np.flatnonzero(np.diff(kept, prepend=-2) > 1)
    lengths = np.diff(firsts, append=len(kept))
    cells = [list_column(fields.take(starts + column), lengths) for column in range(widths[0])]
    return file_table(file, cells, headers, kept[firsts] + 1)


def is_plainly(head: str) -> bool:
    """Whether these first lines are sentences of tokens with tags, and could be nothing else."""
    rows = [line.split() for line in head.strip().split("\n") if _DOCUMENT_START not in line]
    tagged = all(len(row) > 1 and TAG.fullmatch(row[-1]) for row in rows if row)
    return tagged and [] in rows and any(row[-1][1:] for row in rows if row)


def _is_header(row: list[str], hints: Hints) -> bool:
    if hints.header is not None:
        return hints.header
    return any(folded(field) in hints.names for field in row[len(row) > 1 :]) and not any(
        map(TAG.fullmatch, row)
    )


def _has_a_token_per_line(rows: list[list[str]], has_gaps: bool) -> bool:
    """The other layout of tags in plain text has a whole sentence's on each line."""
    if not rows or any(" " in row[-1].strip() and TAG.fullmatch(row[-1].split()[0]) for row in rows):
        return False
    if all(TAG.fullmatch(field) for row in rows for field in row):
        return has_gaps and len(set(map(len, rows))) == 1
    return has_gaps or all(TAG.fullmatch(row[-1]) for row in rows)


def _fields(lines: pa.Array, separator: str | None) -> pa.Array:
    if separator:
        return pc.split_pattern(lines, separator)
    # A line that starts with a space has an empty first field: its token is that space.
    return pc.ascii_split_whitespace(lines)
