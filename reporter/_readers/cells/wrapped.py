"""A system's one output per item, inside the list or the record in which its library returned it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from reporter._messages import msg
from reporter._readers.cells.written_lists import with_lists_parsed
from reporter._readers.column import Column
from reporter._readers.log import Log
from reporter._readers.names import folded


def only_record_field(column: Column, names: Sequence[str]) -> Column:
    """Take the field out of [{"generated_text": ...}], if every cell is a list of one such record."""
    first = column.cells[:1].to_pylist() if column.in_arrow else list(column.cells[:1])
    if not first or not _is_one(first[0], Mapping):
        return column
    keys = {folded(str(key)): key for key in first[0][0]}
    key = next((keys[name] for name in names if name in keys), None)
    if key is None or not all(_is_one(cell, Mapping) and key in cell[0] for cell in column.objects):
        return column
    return column.holding([cell[0][key] for cell in column.objects])


def without_brackets(column: Column, names: Sequence[str]) -> Column:
    """Take the text out of cells written like ['text'], if none holds more. Otherwise return `column`."""
    quiet = replace(column, log=Log())
    parsed = with_lists_parsed(quiet, records=True)
    if parsed is quiet:
        return column
    texts = only_record_field(parsed, names)
    if texts is parsed:
        cells: list[Any] = [[] if cell is None else cell for cell in parsed.objects]
        if not any(cells) or not all(cell == [] or _is_one(cell, str) for cell in cells):
            return column
        texts = parsed.holding([cell[0] if cell else "" for cell in cells])
    column.log.assume(
        msg("The cells of {column} were read without their brackets.", column=column.name),
        msg("Each is a list of one text."),
        of_all_rows=True,
        error_if_partial=f"{column.name} holds lists of one text in some parts only. Save plain texts.",
    )
    return replace(texts, log=column.log)


def _is_one(cell: Any, kind: type) -> bool:
    return isinstance(cell, list) and len(cell) == 1 and isinstance(cell[0], kind)
