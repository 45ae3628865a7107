"""Items as the panel shows them, and as lines of a CSV file."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from reporter._core.arrays import Bools, Ints
from reporter._document.blocks import Block
from reporter._document.explorer import Explorer
from reporter._document.views import Control
from reporter._render.markup.environment import environment
from reporter._render.markup.painter import Painter

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def entries(explorer: Explorer, rows: Ints) -> list[str]:
    draw = environment().get_template("explorer/entry.html").module.entry  # type: ignore[attr-defined]
    return [str(draw(explorer.entry(row))) for row in rows.tolist()]


def key_of(explorer: Explorer) -> str:
    return _drawn(explorer.key())


def figures(control: Control, step: int, mask: Bools) -> str:
    return _drawn([control.figures(step, mask)]) if mask.any() else ""


def _drawn(blocks: Sequence[Block]) -> str:
    return "".join(Painter(blocks, "widget").draw_each(blocks))


def csv_lines(explorer: Explorer, rows: Ints) -> list[str]:
    """The header, then a line for each item."""
    frame = explorer.frame(rows)
    titles = [": ".join(name) if isinstance(name, tuple) else name for name in frame.columns]
    names = frame.index if explorer.evaluation.has_ids else frame.index + 1  # as the panel numbers them
    cells = zip(names, *(frame.iloc[:, place] for place in range(len(titles))), strict=True)
    return [_line(["id", *titles]), *map(_line, cells)]


def _line(values: Iterable[Any]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_cell, values))
    return line.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, list | tuple | dict | np.ndarray):
        return json.dumps(value, ensure_ascii=False, default=lambda array: array.tolist())
    if isinstance(value, str):
        # A spreadsheet would run it as a formula.
        return "'" + value if value.lstrip(" ").startswith(_FORMULA_STARTS) else value
    if pd.isna(value):
        return ""
    return f"{value:.10g}" if isinstance(value, float) else value
