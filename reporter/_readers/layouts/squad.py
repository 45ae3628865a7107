"""SQuAD and CMRC: articles hold paragraphs, which hold questions."""

from collections.abc import Iterable
from typing import Any

from reporter._core.errors import InputError
from reporter._readers.source.files import File
from reporter._readers.source.text import HEAD_ROWS
from reporter._readers.table import Table
from reporter._readers.tables.building import file_table

_HEADERS = ("id", "question", "answers", "title")


def unnest(file: File, table: Table) -> Table | None:
    """The table's rows are articles or, in CMRC's first release, paragraphs."""
    for row in table.records(HEAD_ROWS):
        match row:
            case {"paragraphs": [{"qas": _}, *_]} | {"qas": list()}:
                return question_table(file, table.records())
    return None


def question_table(file: File, articles: Iterable[dict[str, Any]]) -> Table:
    """Build a table with one row per question."""
    try:
        rows = [
            (
                _first(entry, "qid", "id", "query_id"),
                _first(entry, "question", "query_text"),
                [] if entry.get("is_impossible") is True else entry.get("answers"),
                article.get("title"),
            )
            for article in articles
            for paragraph in article.get("paragraphs", [article])
            for entry in paragraph["qas"]
        ]
    except (AttributeError, KeyError, TypeError):
        raise InputError(
            f"{file.name} looks like SQuAD, but an entry lacks its “paragraphs” or “qas” list. Mend the file."
        ) from None
    return file_table(file, list(map(list, zip(*rows, strict=True))), _HEADERS, unit="item")


def _first(entry: dict[str, Any], *keys: str) -> Any:
    return next((entry[key] for key in keys if entry.get(key) is not None), None)
