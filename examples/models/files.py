"""Reading and writing UTF-8 files, with the same line endings on every platform."""

import csv
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path


def read_columns(path: Path, delimiter: str = ",") -> dict[str, list[str]]:
    """Read a table as its columns, keyed by header."""
    with path.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file, delimiter=delimiter)
    return {name: [row[index] for row in rows] for index, name in enumerate(header)}


def read_lines(path: Path) -> list[str]:
    """Read the lines of a text file, without their endings."""
    return path.read_text(encoding="utf-8").splitlines()


def write_columns(path: Path, columns: Mapping[str, Iterable[str]]) -> None:
    """Write columns of equal length as CSV."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows(zip(*columns.values(), strict=True))


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """Write one line per string."""
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")


def write_answers(path: Path, ids: Sequence[str], answers: Sequence[str]) -> None:
    """Write a SQuAD prediction file."""
    write_lines(path, [json.dumps(dict(zip(ids, answers, strict=True)), indent=1, ensure_ascii=False)])


def decimals(values: Iterable[float], places: int = 4) -> list[str]:
    """Format numbers with a fixed number of decimal places."""
    return [f"{value:.{places}f}" for value in values]
