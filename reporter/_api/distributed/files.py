"""Parquet and JSON Lines parts, read on the workers."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pyarrow as pa

from reporter._api.distributed.paths import is_parts, label_of, parts_of
from reporter._api.distributed.pieces import Piece, placed
from reporter._api.distributed.routing import Partitioned, changed
from reporter._api.distributed.tasks import gathered, task
from reporter._core.context import Context
from reporter._core.errors import EmptyInput, InputError
from reporter._core.wording import counted, listed, quoted
from reporter._readers.formats import Content, parse_table, read_table
from reporter._readers.log import Log
from reporter._readers.options import FileOptions
from reporter._readers.paths import InputPath
from reporter._readers.source.files import read_file
from reporter._readers.table import Table

Headers = tuple[str | None, ...]


@dataclass(frozen=True)
class _Part:
    path: Path
    name: str
    number: int
    source: str
    options: FileOptions
    known: Headers  # names that mark a record's keys, beside the usual ones


@dataclass(frozen=True)
class _Survey:
    headers: Headers
    length: int
    is_parquet: bool
    context: Context


class _Unrecorded(Log):
    def source(self, role: str, name: str, data: bytes) -> None:
        """A part is hashed on its first reading only."""


def opened(
    path: InputPath,
    key: str,
    role: str,
    options: FileOptions,
    log: Log,
    content: Content = Content.COLUMNS,
    known: Headers = (),
) -> Partitioned:
    """Pieces with one table, called `key`. A single file is read here, so it may have any format."""
    if not is_parts(path.path):
        table = read_table(path, role, options, log, content, known)
        return Partitioned.local(key, placed(table, table.name))
    source, portable = label_of(path.path), for_workers(options)
    parts = [
        _Part(file, name.encode(errors="replace").decode(), number, source, portable, known)
        for number, (name, file) in enumerate(parts_of(path.path).items())
    ]
    surveys: list[_Survey] = gathered([task(partial(_survey, part)) for part in parts], "Reading")
    digests = "".join(f"{each.sha256}\n" for survey in surveys for each in survey.context.sources)
    log.source(role, f"{source} ({counted(len(parts), 'part')})", digests.encode())
    for survey in surveys:
        for note in survey.context.notes:
            log.note(note)
    filled = [(part, survey) for part, survey in zip(parts, surveys, strict=True) if survey.length]
    if not filled:
        raise InputError(f"{path.label} is empty: none of its parts has a row. Check that it was written.")
    headers = _shared_headers(filled)
    pieces = [task(partial(_piece, part, key, headers, survey.length)) for part, survey in filled]
    return Partitioned(source, pieces, [survey.length for _, survey in filled])


def for_workers(options: FileOptions) -> FileOptions:
    """Files of texts and metadata stay with the client."""
    return replace(options, texts=None, metadata=None)


def _read(part: _Part, log: Log) -> tuple[Table | None, bool]:
    """None if it has no rows; and whether it is Parquet."""
    is_parquet = part.path.suffix.lower().startswith(".p")
    if not part.path.exists():
        raise InputError(
            f"A worker cannot find {part.path}. Every worker must see the parts under the same path."
        )
    options = replace(part.options, format="parquet" if is_parquet else "jsonl")
    try:
        file = read_file(InputPath(part.path), "part", options, log)
        if not is_parquet and file.data.isspace():
            return None, is_parquet
        return parse_table(
            replace(file, name=f"{part.source}, {part.name}"), options, headers=part.known
        ), is_parquet
    except InputError as problem:
        # Writers leave a file for an empty partition too, but a Parquet file of no bytes was cut short.
        if isinstance(problem, EmptyInput) and not (is_parquet and not part.path.stat().st_size):
            return None, is_parquet
        raise


def _survey(part: _Part) -> _Survey:
    log = Log()
    table, is_parquet = _read(part, log)
    if table is None:
        return _Survey((), 0, is_parquet, log.context(None, None))
    headers = tuple(column.header for column in table.columns)
    return _Survey(headers, len(table), is_parquet, log.context(None, None))


def _shared_headers(filled: list[tuple[_Part, _Survey]]) -> Headers:
    """A JSON record may leave out a key, but Parquet parts with other columns are not one table."""
    first, expected = filled[0]
    if all(survey.headers == expected.headers for _, survey in filled):
        return expected.headers
    headers = tuple(dict.fromkeys(header for _, survey in filled for header in survey.headers))
    for part, survey in filled:
        lacking = [quoted(header or "") for header in headers if header not in survey.headers]
        if lacking and (survey.is_parquet or None in headers):
            raise InputError(
                f"In {first.source}, {part.name} has no column {listed(lacking)}, as other parts do. Give "
                "every part the same columns, or choose the parts with a quoted glob."
            )
    return headers


def _piece(part: _Part, key: str, headers: Headers, length: int) -> Piece:
    table, _ = _read(part, _Unrecorded())
    if table is None or len(table) != length:
        raise changed(f"{part.source}, {part.name}")
    if tuple(column.header for column in table.columns) != headers:
        present = {column.header: column for column in table.columns}
        absent = table.columns[0].holding(pa.nulls(length))
        columns = (
            replace(present.get(header, absent), header=header, position=position)
            for position, header in enumerate(headers, 1)
        )
        table = replace(table, columns=tuple(columns))
    return Piece({key: placed(table, part.source, part.number, part.name)})
