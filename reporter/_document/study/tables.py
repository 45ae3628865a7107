"""A study's tables: datasets by systems, the changes of many systems, and the table for a paper."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from reporter._core.metric import Metric
from reporter._core.stats.intervals import interval_of
from reporter._core.study.experiment import Experiment, Outcome
from reporter._core.study.grid import MEAN
from reporter._core.study.measures import Measure
from reporter._core.study.wording import datasets_of, name, score_name
from reporter._document import cells
from reporter._document.blocks import Cell, Column, Number, Table
from reporter._document.comparison import cells as changes
from reporter._messages import Span, Text, capitalized, commas, msg, msgn, sentences, shortened

_MISSING = (Span(msg("missing"), "muted"),)
_SYSTEM = cells.words(msg("System"))
MOST_COLUMNS = 6
_NAME = 24
_MARKS = {1: "↑", -1: "↓", 0: ""}
_CHANGE_COLUMNS = (changes.CHANGE, changes.INTERVAL, changes.VERDICT)


class Line(NamedTuple):
    """One score on one dataset, or their mean."""

    dataset: str
    key: str
    metric: Metric
    label: Text


def lines_of(experiment: Experiment, measure: Measure) -> list[Line]:
    """A line for each dataset or, where there is only one, for each of its leading scores."""
    (dataset, contrast), *others = experiment.contrasts.items()
    if not others:
        return score_lines(
            experiment, dataset, contrast.primary if experiment.challengers else contrast.headline
        )
    lines = []
    for dataset, key in measure.keys.items():
        metric = measure.metrics[dataset]
        label: Text = msg("Mean") if dataset == MEAN else shortened(dataset, _NAME)
        if measure.mixed and dataset != MEAN:
            label = msg("{dataset} ({metric})", dataset=label, metric=metric.word)
        # Beside scores from 0 to 1, points would make the mean look wrong.
        lines.append(Line(dataset, key, replace(metric, in_points=measure.metric.in_points), label))
    return lines


def score_lines(experiment: Experiment, dataset: str, keys: Sequence[str]) -> list[Line]:
    contrast = experiment.contrasts[dataset]
    shown = contrast.distinct([key for key in keys if key in experiment.keys[dataset]])
    return [Line(dataset, key, contrast.metric(key), contrast.metric(key).label) for key in shown]


def _score(experiment: Experiment, line: Line, system: str) -> Cell:
    runs = experiment.final(line.dataset, system, line.key)
    if runs is None:
        return _MISSING
    return changes.mean_and_sd(line.metric, runs.mean, runs.sd)


def _change(experiment: Experiment, line: Line, system: str) -> tuple[Cell, ...]:
    outcome = experiment.outcomes.get((line.dataset, system, line.key))
    if outcome is None:
        return "", "", ""
    few = line.dataset != MEAN and experiment.contrasts[line.dataset].too_few(line.key)
    return (
        changes.change(line.metric, outcome.change),
        changes.drawn_interval(line.metric, outcome.change, outcome.verdict, too_few=few),
        changes.verdict(outcome.verdict),
    )


def _strong(cell: Cell) -> Cell:
    return replace(cell, strong=True) if isinstance(cell, Number) else (Span(cell, "strong"),)


def by_dataset(experiment: Experiment, lines: Sequence[Line]) -> Table:
    """For one system or two, a row for each line."""
    grid, baseline = experiment.grid, experiment.baseline_name
    several = len(grid.datasets) > 1
    sizes = {dataset: len(runs[0]) for dataset, runs in grid.datasets.items()}
    rows = []
    for line in lines:
        row: list[Cell] = [line.label, *[cells.count(sizes.get(line.dataset, sum(sizes.values())))] * several]
        row += [_score(experiment, line, system) for system in (baseline, *experiment.challengers)]
        if experiment.challengers:
            row += _change(experiment, line, experiment.challengers[0])
        else:
            row.append(_interval(experiment, line))
        rows.append(tuple(map(_strong, row) if line.dataset == MEAN else row))
    # Translators: the size of a test set, in examples, queries or segments.
    first = (cells.words(msg("Dataset")), Column(msg("Items"))) if several else (cells.words(msg("Metric")),)
    if experiment.challengers:
        rest = (
            *(Column(shortened(system, 20)) for system in (baseline, *experiment.challengers)),
            *_CHANGE_COLUMNS,
        )
    else:
        rest = (Column(msg("Score")), Column(cells.INTERVAL))
    shown = [
        experiment.outcomes.get((line.dataset, system, line.key))
        for line in lines
        for system in experiment.challengers
    ]
    return Table(
        (*first, *rest), tuple(rows), sentences(_key(experiment, lines), _narrow(shown)), sortable=False
    )


def _interval(experiment: Experiment, line: Line) -> Cell:
    runs = experiment.final(line.dataset, experiment.baseline_name, line.key)
    few = line.dataset != MEAN and experiment.contrasts[line.dataset].too_few(line.key)
    if runs is None:
        return ""
    return cells.TOO_FEW if few else cells.interval(line.metric, *interval_of(runs))


def _key(experiment: Experiment, lines: Sequence[Line]) -> Text:
    lower = list(dict.fromkeys(line.metric.word for line in lines if line.metric.higher_is_better is False))
    return sentences(
        changes.MEAN_AND_SD if any(each.has_runs for each in experiment.contrasts.values()) else "",
        msg("Scores are those of the last step.") if len(experiment.grid.steps) > 1 else "",
        msg("Lower is better for {metrics}.", metrics=commas(lower)) if lower else "",
        msg("Scores ×100.") if all(line.metric.in_points for line in lines) else "",
    )


def _narrow(outcomes: Sequence[Outcome | None]) -> Text:
    """Why an interval may clear 0 without a verdict."""
    narrow = [
        each for each in outcomes if each and not each.verdict and each.change.low * each.change.high > 0
    ]
    if (
        len(narrow) == 1
        and narrow[0].dataset not in ("", MEAN)
        and len({each.dataset for each in outcomes if each}) > 1
    ):
        return msg(
            "Verdicts allow for the number of tests, so the narrow change on {dataset} does not count.",
            dataset=name(narrow[0].dataset),
        )
    count = len(narrow)
    sentence = msgn(
        "Verdicts allow for the number of tests, so {count} narrow change does not count.",
        "Verdicts allow for the number of tests, so {count} narrow changes do not count.",
        count,
    )
    return sentence if count else ""


def _system(experiment: Experiment, system: str, limit: int) -> Text:
    shown = shortened(system, limit) or msg("Score")
    is_baseline = system == experiment.baseline_name and experiment.challengers
    return (shown, Span(msg(" (baseline)"), "muted")) if is_baseline else shown


def by_system(experiment: Experiment, line: Line, systems: Sequence[str], limit: int = 60) -> Table:
    """The ablation table: each system's score on one line, and its change from the baseline."""
    several = line.dataset == MEAN
    rows = [
        (
            _system(experiment, system, limit),
            _score(experiment, line, system),
            *_change(experiment, line, system),
            *[_record(experiment, system)] * several,
        )
        for system in (experiment.baseline_name, *systems)
    ]
    score = Column(capitalized(score_name(line.dataset, line.metric)))
    columns = (_SYSTEM, score, *_CHANGE_COLUMNS, *[cells.words(msg("Datasets"))] * several)
    shown = [experiment.outcomes.get((line.dataset, system, line.key)) for system in systems]
    return Table(columns, tuple(rows), sentences(_key(experiment, [line]), _narrow(shown)), sortable=False)


def _record(experiment: Experiment, system: str) -> Text:
    better, worse = (len(datasets_of(experiment.by_dataset(system), verdict)) for verdict in (1, -1))
    # Translators: on how many datasets a system is better, or worse, than the baseline.
    counts = [msg("{count} better", count=better), msg("{count} worse", count=worse)]
    return commas(each for each in counts if each.count)


def matrix(experiment: Experiment, lines: Sequence[Line], systems: Sequence[str], limit: int = 60) -> Table:
    """A row for each system and a column for each line, as papers have it."""
    everyone = (experiment.baseline_name, *systems)
    columns = [_column(experiment, line, everyone) for line in lines]
    rows = tuple(
        (_system(experiment, system, limit), *row) for system, *row in zip(everyone, *columns, strict=True)
    )
    return Table(
        (_SYSTEM, *(Column(line.label) for line in lines)), rows, matrix_key(experiment, lines, systems)
    )


def matrix_key(experiment: Experiment, lines: Sequence[Line], systems: Sequence[str]) -> Text:
    marked = any(_standing(experiment, line, system) for line in lines for system in systems)
    return sentences(
        _key(experiment, lines),
        msg("The best scores are bold.") if systems else "",
        msg("↑ is better and ↓ is worse than the baseline (Holm-corrected p < 0.05).") if marked else "",
    )


def best_and_worst(ranked: Sequence[str], most: int | None) -> tuple[list[str], Text]:
    """At most so many challengers, and the words for that cut."""
    if most is None or len(ranked) <= most:
        return list(ranked), ""
    total = msgn("{count} system", "{count} systems", len(ranked) + 1)
    cut = cells.cut(most + 1, total, msg("These are the baseline, the best and the worst."))
    return [*ranked[: most - most // 2], *ranked[len(ranked) - most // 2 :]], cut


def _column(experiment: Experiment, line: Line, systems: Sequence[str]) -> list[Cell]:
    found = (experiment.final(line.dataset, system, line.key) for system in experiment.grid.systems)
    gains = [line.metric.gain(runs.mean) for runs in found if runs and not math.isnan(runs.mean)]
    column = []
    for system in systems:
        cell = _score(experiment, line, system)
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
    if len(systems) < MOST_COLUMNS < len(lines):
        return [_turned(experiment, lines, systems)]
    size = math.ceil(len(lines) / math.ceil(len(lines) / MOST_COLUMNS))
    return [matrix(experiment, lines[start : start + size], systems) for start in range(0, len(lines), size)]


def _turned(experiment: Experiment, lines: Sequence[Line], systems: Sequence[str]) -> Table:
    table = matrix(experiment, lines, systems)
    first = msg("Dataset") if len({line.dataset for line in lines}) > 1 else msg("Metric")
    titles = (Column(_system(experiment, system, _NAME)) for system in (experiment.baseline_name, *systems))
    _, *columns = zip(*table.rows, strict=True)
    rows = tuple((line.label, *column) for line, column in zip(lines, columns, strict=True))
    return Table((cells.words(first), *titles), rows, table.caption, sortable=False)
