"""A study's tables of changes: by dataset for one or two systems, and by system for more."""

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
SYSTEM = cells.words(msg("System"))
LONGEST_NAME = 60
_CHANGE_COLUMNS = (changes.CHANGE, changes.INTERVAL, changes.VERDICT)


class Line(NamedTuple):
    """One score on one dataset, or their mean."""

    dataset: str
    key: str
    metric: Metric
    label: Text


def lines_of(experiment: Experiment, measure: Measure, longest: int) -> list[Line]:
    """A line for each dataset or, where there is only one, for each of its leading scores."""
    (dataset, contrast), *others = experiment.contrasts.items()
    if not others:
        return score_lines(
            experiment, dataset, contrast.primary if experiment.challengers else contrast.headline
        )
    lines = []
    for dataset, key in measure.keys.items():
        metric = measure.metrics[dataset]
        label: Text = msg("Mean") if dataset == MEAN else shortened(dataset, longest)
        if measure.mixed and dataset != MEAN:
            label = msg("{dataset} ({metric})", dataset=label, metric=metric.word)
        # Beside scores from 0 to 1, points would make the mean look wrong.
        lines.append(Line(dataset, key, replace(metric, in_points=measure.metric.in_points), label))
    return lines


def score_lines(experiment: Experiment, dataset: str, keys: Sequence[str]) -> list[Line]:
    contrast = experiment.contrasts[dataset]
    shown = contrast.distinct([key for key in keys if key in experiment.keys[dataset]])
    return [Line(dataset, key, contrast.metric(key), contrast.metric(key).label) for key in shown]


def score_cell(experiment: Experiment, line: Line, system: str) -> Cell:
    runs = experiment.final(line.dataset, system, line.key)
    if runs is None:
        return _MISSING
    return changes.mean_and_sd(line.metric, runs.mean, runs.sd)


def _change(experiment: Experiment, line: Line, system: str) -> tuple[Cell, ...]:
    outcome = experiment.outcomes.get((line.dataset, system, line.key))
    if outcome is None:
        return "", "", ""
    return (
        changes.change(line.metric, outcome.change),
        changes.drawn_interval(line.metric, outcome.change, outcome.verdict, too_few=outcome.too_few),
        changes.verdict(outcome.verdict),
    )


def _strong(cell: Cell) -> Cell:
    return replace(cell, strong=True) if isinstance(cell, Number) else (Span(cell, "strong"),)


def by_dataset(experiment: Experiment, lines: Sequence[Line], longest: int, *, several: bool) -> Table:
    """For one system or two, a row for each line. Lines are `several` datasets, or one's scores."""
    grid, baseline = experiment.grid, experiment.baseline_name
    sizes = {dataset: len(runs[0]) for dataset, runs in grid.datasets.items()}
    rows = []
    for line in lines:
        row: list[Cell] = [line.label, *[cells.count(sizes.get(line.dataset, sum(sizes.values())))] * several]
        row += [score_cell(experiment, line, system) for system in (baseline, *experiment.challengers)]
        if experiment.challengers:
            row += _change(experiment, line, experiment.challengers[0])
        else:
            row.append(_interval(experiment, line))
        rows.append(tuple(map(_strong, row) if line.dataset == MEAN else row))
    # Translators: the size of a test set, in examples, queries or segments.
    first = (cells.words(msg("Dataset")), Column(msg("Items"))) if several else (cells.words(msg("Metric")),)
    if experiment.challengers:
        rest = (
            *(Column(shortened(system, longest)) for system in (baseline, *experiment.challengers)),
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
        (*first, *rest),
        tuple(rows),
        sentences(scores_key(experiment, lines), _overruled(shown)),
        sortable=False,
    )


def _interval(experiment: Experiment, line: Line) -> Cell:
    runs = experiment.final(line.dataset, experiment.baseline_name, line.key)
    if runs is None:
        return ""
    few = experiment.too_few(line.dataset, line.key)
    return cells.TOO_FEW if few else cells.interval(line.metric, *interval_of(runs))


def scores_key(experiment: Experiment, lines: Sequence[Line]) -> Text:
    lower = list(dict.fromkeys(line.metric.word for line in lines if line.metric.higher_is_better is False))
    usual = ((line, experiment.deciding[line.dataset].get(line.key, line.metric)) for line in lines)
    rescaled = any(metric.in_points and not line.metric.in_points for line, metric in usual)
    return sentences(
        changes.MEAN_AND_SD if any(each.has_runs for each in experiment.contrasts.values()) else "",
        msg("Scores are those of the last step.") if len(experiment.grid.steps) > 1 else "",
        msg("Lower is better for {metrics}.", metrics=commas(lower)) if lower else "",
        msg("Scores ×100.") if all(line.metric.in_points for line in lines) else "",
        msg("To share one scale, no score here is ×100.") if rescaled else "",
    )


def _overruled(outcomes: Sequence[Outcome | None]) -> Text:
    """Why an interval may clear 0 without a verdict."""
    tested = [each for each in outcomes if each]
    overruled = [each.dataset for each in tested if each.overruled]
    if len(overruled) == 1 and overruled != [MEAN] and len({each.dataset for each in tested}) > 1:
        return msg(
            "Verdicts allow for the number of tests, so {dataset} stays unclear although its interval leaves "
            "out 0.",
            dataset=name(overruled[0]),
        )
    sentence = msgn(
        "Verdicts allow for the number of tests, so {count} change stays unclear although its interval "
        "leaves out 0.",
        "Verdicts allow for the number of tests, so {count} changes stay unclear although their intervals "
        "leave out 0.",
        len(overruled),
    )
    return sentence if overruled else ""


def system_cell(experiment: Experiment, system: str, longest: int) -> Text:
    shown = shortened(system, longest) or msg("Score")
    is_baseline = system == experiment.baseline_name and experiment.challengers
    return (shown, Span(msg(" (baseline)"), "muted")) if is_baseline else shown


def by_system(experiment: Experiment, line: Line, systems: Sequence[str], longest: int) -> Table:
    """The ablation table: each system's score on one line, and its change from the baseline."""
    several = line.dataset == MEAN and any(_record(experiment, system) for system in systems)
    rows = [
        (
            system_cell(experiment, system, longest),
            score_cell(experiment, line, system),
            *_change(experiment, line, system),
            *[_record(experiment, system)] * several,
        )
        for system in (experiment.baseline_name, *systems)
    ]
    score = Column(capitalized(score_name(line.dataset, line.metric)))
    columns = (SYSTEM, score, *_CHANGE_COLUMNS, *[cells.words(msg("Datasets"))] * several)
    shown = [experiment.outcomes.get((line.dataset, system, line.key)) for system in systems]
    return Table(
        columns, tuple(rows), sentences(scores_key(experiment, [line]), _overruled(shown)), sortable=False
    )


def _record(experiment: Experiment, system: str) -> Text:
    better, worse = (len(datasets_of(experiment.by_dataset(system), verdict)) for verdict in (1, -1))
    # Translators: on how many datasets a system is better, or worse, than the baseline.
    counts = [msg("{count} better", count=better), msg("{count} worse", count=worse)]
    return commas(each for each in counts if each.count)


def best_and_worst(ranked: Sequence[str], most: int | None) -> tuple[list[str], Text]:
    """At most so many challengers, and the words for that cut."""
    if most is None or len(ranked) <= most:
        return list(ranked), ""
    total = msgn("{count} system", "{count} systems", len(ranked) + 1)
    cut = cells.cut(most + 1, total, msg("These are the baseline, the best and the worst."))
    return [*ranked[: most - most // 2], *ranked[len(ranked) - most // 2 :]], cut
