"""The nested layouts of SQuAD and CMRC as one record per question."""

from collections.abc import Iterator
from typing import Any

from reporter._core.errors import InputError


def squad_records(rows: list[Any], name: str) -> list[dict[str, Any]] | None:
    """`rows` are articles or paragraphs. None if they are something else."""
    if not any(isinstance(row, dict) and ("paragraphs" in row or "qas" in row) for row in rows[:2]):
        return None
    try:
        return list(_questions(rows))
    except (AttributeError, KeyError, TypeError):
        raise InputError(
            f"{name} looks like SQuAD, but an entry lacks its “paragraphs” or “qas” list. Mend the file."
        ) from None


def _questions(rows: list[Any]) -> Iterator[dict[str, Any]]:
    # MRQA files open with a line that only describes the set.
    for article in rows[1:] if "header" in rows[0] else rows:
        for paragraph in article.get("paragraphs", [article]):
            for entry in paragraph["qas"]:
                yield {
                    "id": _first(entry, "qid", "id", "query_id"),
                    "question": _first(entry, "question", "query_text"),
                    "answers": [] if entry.get("is_impossible") is True else entry.get("answers"),
                    "title": article.get("title"),
                }


def _first(entry: dict[str, Any], *keys: str) -> Any:
    return next((entry[key] for key in keys if key in entry), None)
