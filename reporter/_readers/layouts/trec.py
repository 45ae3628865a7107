"""Recognise TREC's two layouts, which have no header, from a file's first rows."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from enum import Enum

from reporter._readers.cells.numbers import NUMBER_PATTERN
from reporter._readers.names import folded
from reporter._readers.table import Table

_NUMBER = re.compile(rf"{NUMBER_PATTERN}|^[-+]?(nan|inf|infinity)$", re.IGNORECASE)
_ITERATION = re.compile(r"[Qq]?\d+(\.\d+)?")

QUERY_FIELD, DOCUMENT_FIELD = 0, 2


class Trec(Enum):
    """A layout. Its value is the field of the grade or the score, from 0."""

    QRELS = 3  # query, iteration, document, grade
    RUN = 4  # query, Q0, document, rank, score, tag


def trec_layout(rows: Sequence[Sequence[str]], headers: Collection[str]) -> Trec | None:
    """Most rows decide, so that a damaged one gets an error of its own. `headers` are usual column names."""
    if not rows or sum(folded(cell) in headers for cell in rows[0][:5]) > 1:
        return None
    if list(rows[0]) == [str(number) for number in range(len(rows[0]))]:
        return None
    layouts = Counter(map(_layout_of, rows))
    layout, count = max(layouts.items(), key=lambda entry: (entry[1], entry[0] is not None))
    if layout is None or 2 * count < len(rows):
        return None
    seconds = {row[1] for row in rows if _layout_of(row) is layout}
    has_index = len(rows) > 2 and all(row[0] == str(number) for number, row in enumerate(rows))
    numbered = all(map(_ITERATION.fullmatch, seconds)) and not has_index
    if seconds <= {"Q0", "q0", "0"} or (layout is Trec.QRELS and numbered):
        return layout
    # Any word may stand for Q0, but only many rows can show that it is no id.
    return (
        layout if len(seconds) == 1 and count > 1 and len({row[2] for row in rows if row[2:]}) > 1 else None
    )


def is_plainly(head: str) -> bool:
    """Whether these first lines are a run or judgments, and not a matrix of labels or scores."""
    rows = [line.split() for line in head.split("\n") if line.strip()]
    if trec_layout(rows, ()) is None or any(len(row) < 4 for row in rows):
        return False
    seconds, documents = ({row[field] for row in rows} for field in (1, DOCUMENT_FIELD))
    graded = all(row[3].lstrip("-").isdecimal() for row in rows)
    return seconds == {"Q0"} or (seconds == {"0"} and graded and not documents <= {"0", "1"})


def table_layout(table: Table, headers: Collection[str]) -> Trec | None:
    """The layout of TREC's columns in CSV, a spreadsheet or a frame."""
    if table.has_header or len(table.columns) < 4:
        return None
    heads = [column.array[:50].to_pylist() for column in table.columns[:6]]
    return trec_layout([[str(cell).strip() for cell in row] for row in zip(*heads, strict=True)], headers)


def _layout_of(row: Sequence[str]) -> Trec | None:
    if len(row) < 4:
        return None
    layout = Trec.QRELS if len(row) == 4 else Trec.RUN
    is_flag = layout is Trec.QRELS and row[3].lower() in ("true", "false")
    return layout if row[1] == "Q0" or is_flag or _NUMBER.match(row[layout.value]) else None
