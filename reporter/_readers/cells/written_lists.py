"""Lists that were saved as text in a cell, by JSON, Python or numpy."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

import pyarrow.compute as pc

from reporter._messages import msg
from reporter._readers.cells.values import is_text, trimmed
from reporter._readers.column import Column

_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_NUMBER = r"-?(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?\d++)?+|True|False|true|false"
_VALUE = re.compile(rf"(?:np\.\w+\()?({_STRING}|{_NUMBER})\)?")
_MEMBER = rf"np\.\w+\((?:{_STRING}|{_NUMBER})\)|{_STRING}|{_NUMBER}"
_VALUES = rf"(?:[\s,]*+(?:{_MEMBER})(?=[\s,\]}})]))*+[\s,]*+"
# A tuple has a comma, unlike the choice "(1)", without three digits after it, unlike the amount "(1,250)".
_TUPLE = rf"\(\)|\((?:{_MEMBER}),(?!\d{{3}}){_VALUES}\)"
_LIST = re.compile(rf"\[{_VALUES}\]|\{{{_VALUES}\}}|set\(\)|{_TUPLE}")
_ANSWER_DICT = re.compile(rf"""\{{.*?["']text["']: (?:array\()?(\[{_VALUES}\]).*\}}""", re.DOTALL)


def with_lists_parsed(column: Column, *, records: bool = False) -> Column:
    """Parse the cells of a column from a text file, if every one that is not blank is a written list.

    With `records`, dicts and lists of dicts count too.
    """
    if not column.untyped or not is_text(column.array.type):
        return column
    # As an answer, "(1, 2)" is a point or an interval.
    starts = r"""^\s*([\[{]|set\(|\(['")]|$)""" if records else r"^\s*([\[{(]|set\(|$)"
    for part in (column.array[:20], column.array):
        if not pc.all(pc.match_substring_regex(part, starts)).as_py():
            return column
    encoded = trimmed(column.array).dictionary_encode()
    texts = encoded.dictionary.to_pylist()
    lists: list[Any] = [_parsed(text) if text else None for text in texts]
    unparsed = [code for code, text in enumerate(texts) if text and lists[code] is None]
    for code in unparsed:
        lists[code] = _records(texts[code]) if records else None
        if lists[code] is None:
            return column
    if not any(texts):
        return column
    column.log.assume(
        msg("The cells of {column} were read as lists.", column=column.name),
        msg('Each is written like ["a", "b"].'),
    )
    if unparsed:
        return column.holding([lists[code] for code in encoded.indices.to_pylist()])
    return column.holding(column.holding(lists).array.take(encoded.indices))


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


def _records(text: str) -> Any:
    """Parse a dict or a list of dicts. Any other text gives None."""
    if not re.match(r"\[?\s*\{", text):
        return None
    # Numpy puts no commas between the dicts.
    for parse, written in ((json.loads, text), (_literal, text), (_literal, re.sub(r"\}\s+\{", "},{", text))):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            value = parse(written)
            members = value if isinstance(value, list) else [value]
            return value if all(isinstance(member, dict) for member in members) else None
    return None


def _literal(text: str) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return ast.literal_eval(text)


def _value(token: str) -> Any:
    if token[0] in "'\"" and "\\" not in token:
        return token[1:-1]
    try:
        return json.loads(token.lower() if token[0] in "TF" else token)
    except ValueError:
        return _literal(token)
