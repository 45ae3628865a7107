"""TREC qrels and runs, at the speed that files of many million lines need.

Blocks of lines are parsed on threads. A block with single separators throughout goes to Arrow's CSV reader;
any other is split line by line.
"""

import re
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from reporter._core.arrays import Floats, Ints, contiguous, offsets_of, to_numpy
from reporter._core.chunks import map_chunks
from reporter._core.ranking.inputs import Listing
from reporter._core.wording import agreeing, counted
from reporter._readers.column import Column
from reporter._readers.files import File
from reporter._readers.lines import split_lines
from reporter._readers.numbers import NUMBER_PATTERN, numbers
from reporter._readers.ranking.layouts import DOCUMENT_FIELD, QUERY_FIELD, Trec, trec_layout
from reporter._readers.values import first_true, trimmed

BLOCK_BYTES = 1 << 20
_HEAD_LINES = 50
_DATA_LINE = re.compile(rb"^[ \t]*([^#\s][^\n]*)", re.MULTILINE)
_FIELDS = {Trec.QRELS: "query, 0, document, grade", Trec.RUN: "query, Q0, document, rank, score, tag"}


@dataclass(frozen=True)
class _Rows:
    queries: pa.DictionaryArray
    documents: pa.Array
    values: Floats
    lines: Ints | None = None  # None where every line of the block is a row
    commented_rows: tuple[int, ...] = ()


@dataclass(frozen=True)
class TrecFile:
    file: File
    layout: Trec
    width: int  # how many fields a line must have

    @classmethod
    def recognised(cls, file: File) -> "TrecFile | None":
        if file.format not in (None, "csv", "tsv", "lines"):
            return None
        lines = [found[1].decode() for found in islice(_DATA_LINE.finditer(file.data), _HEAD_LINES)]
        for separator in ("\t", None):
            rows = [[field.strip() for field in line.strip().split(separator)] for line in lines]
            # Where tabs alone make a table, spaces are part of its cells unless they surround Q0.
            spaced_cells = separator is None and all("\t" in line for line in lines)
            layout = trec_layout(rows)
            if layout and not (spaced_cells and any(row[1:2] not in (["Q0"], ["0"]) for row in rows)):
                return cls(file, layout, min(sorted(map(len, rows))[len(rows) // 2], 6))
        return None

    def listing(self, value_field: int) -> Listing:
        data, blocks = self.file.data, _blocks(self.file.data)
        regular = map_chunks(lambda block: self._regular(block, value_field), blocks)
        heights = [
            data.count(b"\n", block.start, block.stop) if rows is None else len(rows.values)
            for block, rows in zip(blocks, regular, strict=True)
        ]
        first_lines = offsets_of(np.array(heights))[:-1] + 1
        starts = {block.start: int(line) for block, line in zip(blocks, first_lines, strict=True)}
        rest = [block for block, rows in zip(blocks, regular, strict=True) if rows is None]
        split = iter(map_chunks(lambda block: self._irregular(block, starts[block.start], value_field), rest))
        return self._joined([rows or next(split) for rows in regular], first_lines)

    def _regular(self, block: slice, value_field: int) -> _Rows | None:
        data = self.file.data
        spaces, tabs, returns = (
            data.find(mark, block.start, block.stop) >= 0 for mark in (b" ", b"\t", b"\r")
        )
        content = memoryview(data)[block]
        gaps = np.frombuffer(content, dtype=np.uint8) <= ord(" ")
        if (spaces and tabs) or returns or gaps[0] or np.any(gaps[1:] & gaps[:-1]):
            return None
        kinds = {
            str(QUERY_FIELD): pa.dictionary(pa.int32(), pa.string()),
            str(DOCUMENT_FIELD): pa.string(),
            str(value_field): pa.float64(),
        }
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(content),
                pyarrow.csv.ReadOptions(
                    column_names=list(map(str, range(self.width))),
                    use_threads=False,
                    block_size=len(content) + 1,
                ),
                pyarrow.csv.ParseOptions(delimiter="\t" if tabs else " ", quote_char=False),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False, column_types=kinds, include_columns=list(kinds), null_values=[]
                ),
            )
        except (pa.ArrowInvalid, OverflowError):
            return None
        queries, documents, values = map(contiguous, table.columns)
        if np.isnan(to_numpy(values)).any() or pc.any(pc.starts_with(queries.dictionary, "#")).as_py():
            return None
        return _Rows(queries, documents, to_numpy(values))

    def _irregular(self, block: slice, first_line: int, value_field: int) -> _Rows:
        lines = trimmed(split_lines(self.file.data[block]))
        is_comment = to_numpy(pc.starts_with(lines, "#"))
        rows = np.flatnonzero(~is_comment & (to_numpy(pc.binary_length(lines)) > 0))
        fields = self._fields(lines.take(rows))
        cells, offsets = fields.flatten(), offsets_of(to_numpy(fields.value_lengths()))
        column = Column(None, self.file.name, self.file.log, places=rows + first_line, untyped=True)
        self._check_widths(cells, offsets, column)
        queries, documents, values = (
            trimmed(cells.take(offsets[:-1] + field)) for field in (QUERY_FIELD, DOCUMENT_FIELD, value_field)
        )
        comments = np.flatnonzero(is_comment)
        like_rows = pc.match_substring_regex(lines.take(comments), r"^#\S+\s+Q?0\s+\S+\s+-?\d")
        return _Rows(
            queries.cast(pa.string()).dictionary_encode(),
            documents.cast(pa.string()),
            numbers(column.holding(values), booleans=self.layout is Trec.QRELS, infinite=True),
            rows + first_line,
            tuple((comments[to_numpy(like_rows)] + first_line).tolist()),
        )

    def _fields(self, lines: pa.Array) -> pa.Array:
        """Any whitespace separates, unless tabs alone give the right number of fields."""
        by_spaces = pc.ascii_split_whitespace(lines)
        excess = pc.greater(by_spaces.value_lengths(), self.width)
        if not pc.any(excess).as_py():
            return by_spaces
        by_tabs = pc.split_pattern(lines, "\t")
        has_gap = pc.match_substring_regex(lines, r"\t *\t")
        fits = pc.and_not(pc.equal(by_tabs.value_lengths(), self.width), has_gap)
        return pc.if_else(pc.and_(excess, fits), by_tabs, by_spaces)

    def _check_widths(self, cells: pa.Array, offsets: Ints, column: Column) -> None:
        widths = np.diff(offsets)
        wrong = widths < self.width
        longer = np.flatnonzero(widths > self.width)
        if self.layout is Trec.QRELS:
            wrong[longer] = True
        else:
            # Further fields are ignored, unless a space inside an id has pushed the score along.
            ranks, tags = (cells.take(offsets[longer] + field) for field in (3, 5))
            wrong[longer] = ~to_numpy(pc.match_substring_regex(ranks, NUMBER_PATTERN))
            wrong[longer] |= to_numpy(pc.match_substring_regex(tags, r"^-?\d*\.\d+([eE][-+]?\d+)?$"))
        row = first_true(wrong)
        if row is not None:
            raise column.error(
                row,
                f"this line has {counted(int(widths[row]), 'field')} where {self.width} are expected "
                f"({_FIELDS[self.layout]}). Mend it; if ids hold spaces, separate the fields with tabs.",
            )

    def _joined(self, parts: list[_Rows], first_lines: Ints) -> Listing:
        name = self.file.name
        distinct = pa.concat_arrays([part.queries.dictionary for part in parts]).dictionary_encode()
        sizes = offsets_of(np.array([len(part.queries.dictionary) for part in parts]))
        codes = np.split(to_numpy(distinct.indices), sizes[1:-1])
        offsets = offsets_of(np.array([len(part.values) for part in parts]))
        owners = np.empty(offsets[-1], dtype=np.int32)
        for part, part_codes, start, stop in zip(parts, codes, offsets[:-1], offsets[1:], strict=True):
            np.take(part_codes, to_numpy(part.queries.indices), out=owners[start:stop], mode="clip")
        lines = [part.lines for part in parts]

        def place(row: int) -> str:
            part = int(np.searchsorted(offsets, row, side="right")) - 1
            within, known = row - offsets[part], lines[part]
            return f"{name}, line {first_lines[part] + within if known is None else known[within]}"

        if commented := [line for part in parts for line in part.commented_rows]:
            count = len(commented)
            self.file.log.assume(
                f"In {name}, {counted(count, 'row')} starting with # "
                f"{agreeing(count, 'was', 'were')} skipped.",
                f"Such lines are comments; the first is line {commented[0]}. If # is part of a query id, "
                "save the file as CSV with a header.",
            )
        documents = pa.chunked_array([part.documents for part in parts])
        return Listing(
            distinct.dictionary, owners, documents, np.concatenate([p.values for p in parts]), place
        )


def _blocks(data: bytes) -> list[slice]:
    blocks, start = [], 0
    while start < len(data):
        stop = data.find(b"\n", start + BLOCK_BYTES) + 1 or len(data)
        blocks.append(slice(start, stop))
        start = stop
    return blocks
