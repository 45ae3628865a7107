"""Systems by datasets, or by scores, as papers tabulate them."""

import math
from collections.abc import Sequence
from dataclasses import replace

from reporter._core.study.experiment import Experiment
from reporter._document import cells
from reporter._document.blocks import Cell, Column, Number, Table
from reporter._document.study.tables import LONGEST_NAME, SYSTEM, Line, score_cell, scores_key, system_cell
from reporter._messages import Text, msg, sentences

_MOST_COLUMNS = 6
_MARKS = {1: "↑", -1: "↓", 0: ""}


def matrix(experiment: Experiment, lines: Sequence[Line], systems: Sequence[str], longest: int) -> Table:
    """A row for each system and a column for each line, as papers have it."""
    everyone = (experiment.baseline_name, *systems)
    columns = [_column(experiment, line, everyone) for line in lines]
    rows = tuple(
        (system_cell(experiment, system, longest), *row)
        for system, *row in zip(everyone, *columns, strict=True)
    )
    return Table(
        (SYSTEM, *(Column(line.label) for line in lines)), rows, matrix_key(experiment, lines, systems)
    )


def matrix_key(experiment: Experiment, lines: Sequence[Line], systems: Sequence[str]) -> Text:
    marked = any(_standing(experiment, line, system) for line in lines for system in systems)
    return sentences(
        scores_key(experiment, lines),
        msg("The best scores are bold.") if systems else "",
        msg("↑ is better and ↓ is worse than the baseline (Holm-corrected p < 0.05).") if marked else "",
    )


def _column(experiment: Experiment, line: Line, systems: Sequence[str]) -> list[Cell]:
    found = (experiment.final(line.dataset, system, line.key) for system in experiment.grid.systems)
    gains = [line.metric.gain(runs.mean) for runs in found if runs and not math.isnan(runs.mean)]
    column = []
    for system in systems:
        cell = score_cell(experiment, line, system)
        if isinstance(cell, Number):
            verdict = _standing(experiment, line, system)
            leads = len(gains) > 1 and line.metric.gain(cell.value) >= max(gains) - 1e-12
            cell = replace(cell, strong=leads, mark=_MARKS[verdict], tone=cells.tone_of(verdict))
        column.append(cell)
    return column


def _standing(experiment: Experiment, line: Line, system: str) -> int:
    if outcome := experiment.outcomes.get((line.dataset, system, line.key)):
        return outcome.verdict
    contrast = experiment.tested.get(line.dataset)
    return contrast.standing(system, line.key) if contrast and system in contrast.challengers else 0


def matrices(experiment: Experiment, lines: Sequence[Line], systems: Sequence[str]) -> list[Table]:
    """`matrix`, turned or in parts if it would not fit the width of a page."""
    if len(systems) < _MOST_COLUMNS < len(lines):
        return [_turned(experiment, lines, systems)]
    size = math.ceil(len(lines) / math.ceil(len(lines) / _MOST_COLUMNS))
    return [
        matrix(experiment, lines[start : start + size], systems, LONGEST_NAME)
        for start in range(0, len(lines), size)
    ]


def _turned(experiment: Experiment, lines: Sequence[Line], systems: Sequence[str]) -> Table:
    table = matrix(experiment, lines, systems, LONGEST_NAME)
    first = msg("Dataset") if len({line.dataset for line in lines}) > 1 else msg("Metric")
    titles = (
        Column(system_cell(experiment, system, LONGEST_NAME))
        for system in (experiment.baseline_name, *systems)
    )
    _, *columns = zip(*table.rows, strict=True)
    rows = tuple((line.label, *column) for line, column in zip(lines, columns, strict=True))
    return Table((cells.words(first), *titles), rows, table.caption, sortable=False)
