"""JSON and JSON Lines to Python values, or straight to Arrow where that gives the same."""

import json
import re
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from reporter._core.arrays import arrow_copy
from reporter._core.errors import InputError
from reporter._messages import quoted
from reporter._readers import limits
from reporter._readers.names import SPAN_KEY
from reporter._readers.objects import mended
from reporter._readers.source.files import File
from reporter._readers.source.text import as_one_value

_ARROW_FROM_BYTES = 2**18
_SCHEMA_LINES = 200
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))


class _RepeatedKeyError(Exception):
    pass


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise _RepeatedKeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return members


_DECODER = json.JSONDecoder(object_pairs_hook=_object, strict=False)
_VALUE_START = re.compile(r"[^\s\ufeff]")


def json_values(file: File) -> tuple[list[Any], list[int]]:
    """Parse every top-level value, with the line on which it starts. JSON Lines have many."""
    _check_depth(file)
    text = file.data.decode()
    values, lines = [], []
    line, start, end = 1, 0, 0
    while found := _VALUE_START.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        value, end = _value_at(text, start, line, file.name)
        values.append(value)
        lines.append(line)
    return values, lines


def _value_at(text: str, position: int, line: int, name: str) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, position)
    except json.JSONDecodeError as problem:
        cause = problem.msg.removesuffix(" at").removesuffix(" starting")
        raise InputError(
            f"{name}, line {problem.lineno}, character {problem.colno}: not valid JSON "
            f"({cause[0].lower()}{cause[1:]}). Mend it, or pass --format if the file is not JSON."
        ) from None
    except _RepeatedKeyError as repeated:
        raise InputError(
            f"{name}, line {line}: an object has the duplicate key {quoted(mended(repeated.args[0]))}. "
            "Keep one entry for each."
        ) from None
    except (ValueError, RecursionError):
        raise InputError(
            f"{name}, line {line}: a value is too long or too deep to read. Mend that line."
        ) from None


def _check_depth(file: File) -> None:
    marks = file.data.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_STRUCTURE)
    codes = np.frombuffer(marks.replace(b'""', b""), dtype=np.uint8)
    is_quote = codes == ord('"')
    brackets = codes[~(np.logical_xor.accumulate(is_quote) | is_quote)]
    steps = np.where((brackets == ord("[")) | (brackets == ord("{")), np.int8(1), np.int8(-1))
    if np.cumsum(steps, dtype=np.int32).max(initial=0) > limits.MAX_JSON_DEPTH:
        raise InputError(
            f"{file.name} nests JSON more than {limits.MAX_JSON_DEPTH} levels deep, which is the limit. "
            "Check its brackets, or save the values as flat records."
        )


def arrow_records(file: File) -> pa.Table | None:
    """Parse large JSON Lines with Arrow, or return None if that might give other values than Python does."""
    data = file.data
    if len(data) < _ARROW_FROM_BYTES or not data.startswith(b"{"):
        return None
    lines = data.count(b"\n", 0, -1) + 1
    if lines < _SCHEMA_LINES or data.count(b"}\n{") != lines - 1:
        return None
    end = 0
    for _ in range(_SCHEMA_LINES - 1):
        end = data.index(b"\n", end) + 1
    try:
        sample, _ = json_values(replace(file, data=data[:end]))
        # A fixed schema keeps Arrow from reading strings as dates, and from following deep nesting.
        schema = pa.schema(list(pa.infer_type(sample)))
        table = pyarrow.json.read_json(
            arrow_copy(data),
            pyarrow.json.ReadOptions(block_size=2**22),
            pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error"),
        )
        table.validate(full=True)
    except (pa.ArrowException, ValueError, TypeError, OverflowError):
        return None
    is_plain = len(table) == lines and table.num_columns and SPAN_KEY not in table.column_names
    return table if is_plain and _is_as_written(table, data) else None


def _is_as_written(table: pa.Table, data: bytes) -> bool:
    """Arrow gives nested records the keys that they lack, and reads 1 as 1.0 among floats."""
    waiting, whole = [part for column in table.columns for part in column.chunks], 0
    while waiting:
        array = waiting.pop()
        if pa.types.is_struct(array.type):
            members = array.flatten()
            if any(member.null_count > array.null_count for member in members):
                return False
            waiting += members
        elif pa.types.is_list(array.type):
            waiting.append(array.flatten())
        elif pa.types.is_floating(array.type):
            if pc.any(pc.is_nan(array)).as_py():
                return False
            whole += pc.sum(pc.equal(pc.floor(array), array)).as_py() or 0
    return not whole or whole == pc.count_substring_regex(as_one_value(data), r"\d\.0[,\]}]")[0].as_py()
