"""Learning curves: a deciding score over training steps."""

import math
from collections.abc import Sequence

from reporter._core.stats.intervals import interval_of
from reporter._core.study.checks import PICKED_ON_TEST, peak_of
from reporter._core.study.experiment import Experiment
from reporter._core.study.grid import Place
from reporter._core.study.wording import name, score_name, step_name
from reporter._document import cells
from reporter._document.blocks import Column, Table
from reporter._document.charts import Axis, Plot, Series, Tone
from reporter._document.comparison.cells import mean_and_sd
from reporter._messages import Text, capitalized, msg, msgn, sentences, shortened

_TONES: tuple[Tone, ...] = ("neutral", "good", "bad")
_MOST_MARKED_STEPS = 30


def learning_curves(
    experiment: Experiment, dataset: str, ranked: Sequence[str], *, explained: bool = True
) -> Plot | None:
    """The baseline, and the first and last of the `ranked` challengers. More bands would hide each other."""
    grid = experiment.grid
    key, metric = next(iter(experiment.deciding[dataset].items()))
    systems = list(dict.fromkeys([experiment.baseline_name, *ranked[:1], *ranked[-1:]]))
    steps = {
        place.step
        for system in systems
        for place in grid.curves[dataset, system]
        if place in experiment.scores
    }
    if len(steps - {None}) < 2:
        return None
    numbered = not any(isinstance(step, str) for step in steps)
    ordered = [step for step in grid.steps if step in steps]
    across = {step: float(step if numbered else number) for number, step in enumerate(ordered, 1)}  # type: ignore[arg-type]
    series = []
    for system, tone in zip(systems, _TONES if ranked else _TONES[1:], strict=False):
        curve = grid.curves[dataset, system]
        # A system without steps, such as a fixed baseline, is a level line.
        points = [(across[place.step], place) for place in curve if place.step in across]
        level = not points
        points = points or [(across[step], curve[-1]) for step in (ordered[0], ordered[-1])]
        found = [experiment.scores.get(place, {}).get(key) for _, place in points]
        triples = [(runs.mean, *interval_of(runs)) if runs else (math.nan,) * 3 for runs in found]
        means, lows, highs = (
            tuple(value * metric.scale for value in each) for each in zip(*triples, strict=True)
        )
        marked = len(points) <= _MOST_MARKED_STEPS and not level
        label = system if ranked else ""
        x = tuple(position for position, _ in points)
        series.append(Series(x, means, "marked line" if marked else "line", tone, label, band=(lows, highs)))
    caption = sentences(
        msg("Bands are 95% intervals."),
        cells.cut(
            len(systems),
            msgn("{count} system", "{count} systems", len(grid.systems)),
            msg("These are the baseline, the best and the worst."),
        ),
        _best_step(experiment, dataset, ranked[0] if ranked else experiment.baseline_name),
    )
    return Plot(
        Axis(msg("Training step") if numbered else msg("Checkpoint, in order")),
        Axis(capitalized(score_name(dataset, metric))),
        tuple(series),
        caption if explained else "",
    )


def _best_step(experiment: Experiment, dataset: str, system: str) -> Text:
    peak = peak_of(experiment, dataset, system)
    if peak is None or peak.clear:
        return ""  # a clear peak has a finding
    metric = experiment.deciding[dataset][peak.key]
    best = (
        msg("{system} scores best at step {step} ({score}), but its lead over the last step may be chance.")
        if experiment.challengers
        else msg("The best score is at step {step} ({score}), but its lead over the last step may be chance.")
    )
    score = metric.show(experiment.scores[peak.best][peak.key].mean)
    return sentences(
        best.given(system=name(system), step=step_name(peak.best.step), score=score), PICKED_ON_TEST
    )


def step_table(experiment: Experiment, dataset: str, systems: Sequence[str], most: int) -> Table | None:
    """The curves as numbers, at `most` evenly spaced steps that include the last."""
    key, metric = next(iter(experiment.deciding[dataset].items()))
    steps = [
        step
        for step in experiment.grid.steps
        if any(Place(dataset, each, step) in experiment.scores for each in systems)
    ]
    if len(steps) < 2:
        return None
    shown = steps[:: -math.ceil(len(steps) / most)][::-1]
    rows = []
    for step in shown:
        found = (experiment.scores.get(Place(dataset, system, step), {}).get(key) for system in systems)
        rows.append(
            (step_name(step), *(mean_and_sd(metric, runs.mean, runs.sd) if runs else "" for runs in found))
        )
    titles = [shortened(system, 28) for system in systems] if len(systems) > 1 else [msg("Score")]
    cut = cells.cut(len(shown), msgn("{count} checkpoint", "{count} checkpoints", len(steps)))
    return Table((cells.words(msg("Training step")), *map(Column, titles)), tuple(rows), cut, sortable=False)
