"""Lists that were saved as text in a cell, by JSON, Python or numpy."""

import ast
import json
import re
import warnings
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from reporter._core.arrays import to_numpy
from reporter._readers.column import Column
from reporter._readers.values import is_text, trimmed

_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_NUMBER = r"-?(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?\d++)?+|True|False|true|false"
_VALUE = re.compile(rf"(?:np\.\w+\()?({_STRING}|{_NUMBER})\)?")
_VALUES = rf"(?:[\s,]*+{_VALUE.pattern}(?=[\s,\]}}]))*+[\s,]*+"
_LIST = re.compile(rf"\[{_VALUES}\]|\{{{_VALUES}\}}|set\(\)")
_ANSWER_DICT = re.compile(rf"""\{{.*?["']text["']: (?:array\()?(\[{_VALUES}\]).*\}}""", re.DOTALL)


def with_lists_parsed(column: Column) -> Column:
    """The same column, unless it is from text and every cell that is not blank is a written list."""
    if not column.untyped or not is_text(column.array.type):
        return column
    for part in (column.array[:20], column.array):
        if not pc.all(pc.match_substring_regex(part, r"^\s*(\[|\{|set\(|$)")).as_py():
            return column
    encoded = trimmed(column.array).dictionary_encode()
    texts = encoded.dictionary.to_pylist()
    lists = [_parsed(text) if text else None for text in texts]
    if not any(texts) or any(parsed is None and text for parsed, text in zip(lists, texts, strict=True)):
        return column
    column.log.assume(f"The cells of {column.name} were read as lists.", 'Each is written like ["a", "b"].')
    parsed = column.holding(lists).array
    return column.holding(parsed.take(pa.array(to_numpy(encoded.indices))))


def _parsed(text: str) -> list[Any] | None:
    if text.startswith("{") and (answers := _ANSWER_DICT.fullmatch(text)):
        text = answers[1]
    if not _LIST.fullmatch(text):
        return None
    try:
        # Numpy separates strings by spaces, which Python would read as one string.
        return [_value(token) for token in _VALUE.findall(text)]
    except (ValueError, SyntaxError):
        return None


def _value(token: str) -> Any:
    if token[0] in "'\"" and "\\" not in token:
        return token[1:-1]
    try:
        return json.loads(token.lower() if token[0] in "TF" else token)
    except ValueError:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(token)
