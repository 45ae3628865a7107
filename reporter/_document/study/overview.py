"""The sections that speak of a whole study, each in a form that can be cut down to fit one page."""

import math
from collections.abc import Callable
from dataclasses import replace

from reporter._core.study.experiment import Experiment
from reporter._core.study.grid import MEAN
from reporter._core.study.measures import Measure
from reporter._core.study.wording import datasets_of, name, score_name
from reporter._document import cells
from reporter._document.blocks import Section, Table
from reporter._document.comparison.runs import dot_panel, every_run, what_differs, what_would_settle
from reporter._document.composer import Layout
from reporter._document.selection import Opens
from reporter._document.study import tables
from reporter._document.study.curves import learning_curves, step_table
from reporter._document.study.matrix import matrices, matrix
from reporter._document.study.opening import ranked
from reporter._document.study.tables import Line, best_and_worst
from reporter._messages import Text, capitalized, msg, msgn, sentences

_PANELS_ACROSS = 4
_BRIEF_NAME = 22


class Overview:
    """`most` is a limit on rows. Without it, nothing is cut."""

    def __init__(
        self, experiment: Experiment, measure: Measure, layout: Layout, opens: Callable[[str], Opens]
    ) -> None:
        self._opens = opens  # a dataset's items
        self._longest = _BRIEF_NAME if layout.is_brief else tables.LONGEST_NAME
        self._experiment = experiment
        self.metric = measure.metric
        self.lines = tables.lines_of(experiment, measure, self._longest)
        self.ranked = ranked(experiment)
        self._whole = next((line for line in self.lines if line.dataset == experiment.whole), None)
        self._several = len(experiment.grid.datasets) > 1

    def scores(self, most: int | None = None) -> list[Section]:
        """The table that the verdict rests on."""
        experiment = self._experiment
        if len(self.ranked) < 2:
            lines, cut = self._lines(most)
            table = _noted(tables.by_dataset(experiment, lines, self._longest, several=self._several), cut)
            table = replace(table, opens=tuple(self._opens(line.dataset) for line in lines))
            return [Section(self._by_dataset if self._several else msg("Scores"), (table,))]
        if self._whole is None:
            return self._matrix(most)
        systems, cut = best_and_worst(self.ranked, most)
        lines = [self._whole] if self._several or most else self.lines
        drawn = (tables.by_system(experiment, line, systems, self._longest) for line in lines)
        return [Section(msg("Changes from the baseline"), tuple(_noted(table, cut) for table in drawn))]

    def datasets(self, most: int | None = None) -> list[Section]:
        """Many systems' scores on each dataset, unless `scores` has them."""
        return self._matrix(most) if len(self.ranked) > 1 and self._several and self._whole else []

    def curves(self) -> list[Section]:
        dataset = self._experiment.whole
        plot = None if dataset is None else learning_curves(self._experiment, dataset, self.ranked)
        return [Section(msg("Learning curve"), (plot,), folded=False)] if plot else []

    def first_curves(self) -> list[Section]:
        """Where the mean has no curves, those of the first dataset that has."""
        for dataset in self._experiment.grid.datasets:
            if plot := learning_curves(self._experiment, dataset, self.ranked):
                return [Section(msg("Learning curve on {dataset}", dataset=name(dataset)), (plot,))]
        return []

    def steps(self, most: int) -> list[Section]:
        """The curves as numbers."""
        if self._whole is None:
            return []
        systems = [self._experiment.baseline_name, *best_and_worst(self.ranked, _PANELS_ACROSS)[0]]
        table = step_table(self._experiment, self._whole.dataset, systems, most)
        title = msg(
            "{metric} by step", metric=capitalized(score_name(self._whole.dataset, self._whole.metric))
        )
        return [Section(title, (table,))] if table else []

    def runs(self, most: int | None = None) -> list[Section]:
        experiment = self._experiment
        if not any(each.has_runs for each in experiment.contrasts.values()):
            return []
        systems, cut = best_and_worst(self.ranked, most)
        lines = [line for line in self._by_gain(self.lines) if line.dataset != MEAN]
        if len(systems) > 1:
            # A dot for each run of many systems on many datasets would be no overview.
            found = (experiment.final(MEAN, system, self.lines[-1].key) for system in systems)
            lines = (
                self.lines[-1:] if self._several and all(runs and runs.lined_up for runs in found) else lines
            )
        elif most and len(lines) > _PANELS_ACROSS:
            lines, cut = self._lines(_PANELS_ACROSS)
            lines = [line for line in lines if line.dataset != MEAN]
        panels = []
        for line in lines:
            found = (
                experiment.final(line.dataset, system, line.key)
                for system in (experiment.baseline_name, *systems)
            )
            scores = {
                system: runs.scores.tolist()
                for system, runs in zip((experiment.baseline_name, *systems), found, strict=True)
                if runs and len(runs.scores)
            }
            panels.append(
                dot_panel(line.label, line.metric, scores, experiment.baseline_name if systems else "")
            )
        return [every_run(panels, cut)]

    def uncertainty(self) -> list[Section]:
        overall = self._experiment.overall(self.ranked[0]) if len(self.ranked) == 1 else []
        if not overall or not overall[0].spread.seeds_measured:
            return []
        return what_would_settle(overall[0].metric, overall[0].spread, settled=bool(overall[0].verdict))

    def settings(self, most: int) -> list[Section]:
        grid = self._experiment.grid
        infos = {
            system: [run.context.info for run in grid.by_system[system]]
            for system in (self._experiment.baseline_name, *self.ranked)
        }
        return what_differs(infos, most)

    @property
    def _by_dataset(self) -> Text:
        return msg("{metric} by dataset", metric=self.metric.label)

    def _matrix(self, most: int | None) -> list[Section]:
        if most is None:
            return [Section(self._by_dataset, tuple(matrices(self._experiment, self.lines, self.ranked)))]
        (systems, fewer), (lines, narrower) = best_and_worst(self.ranked, most), self._lines(_PANELS_ACROSS)
        table = matrix(self._experiment, lines, systems, self._longest)
        return [Section(self._by_dataset, (_noted(table, sentences(fewer, narrower)),))]

    def _lines(self, most: int | None) -> tuple[list[Line], Text]:
        """Datasets with a verdict come before those without, and large changes before small ones."""
        experiment = self._experiment
        own = [line for line in self.lines if line.dataset != MEAN]
        if most is None or len(own) <= most:
            return self._by_gain(self.lines), ""
        outcomes = [each for system in self.ranked for each in experiment.by_dataset(system)]
        outcomes.sort(key=lambda each: -abs(each.gain))
        worse, better = datasets_of(outcomes, -1), datasets_of(outcomes, 1)
        order = [
            *worse[:1],
            *better[:1],
            *worse,
            *better,
            *datasets_of(outcomes, 0),
            *experiment.grid.datasets,
        ]
        kept = sorted(own, key=lambda line: order.index(line.dataset))[:most]
        if not self._several:
            return kept, cells.cut(most, msgn("{count} score", "{count} scores", len(own)))
        total = msgn("{count} dataset", "{count} datasets", len(own))
        cut = cells.cut(most, total, msg("These changed most clearly.") if outcomes else "")
        return self._by_gain([line for line in self.lines if line in kept or line.dataset == MEAN]), cut

    def _by_gain(self, lines: list[Line]) -> list[Line]:
        """For two systems, the datasets from the largest gain to the largest loss."""
        if len(self.ranked) != 1 or not self._several:
            return lines

        def order(line: Line) -> tuple[bool, float]:
            outcome = self._experiment.outcomes.get((line.dataset, self.ranked[0], line.key))
            return line.dataset == MEAN, -outcome.gain if outcome else math.inf

        return sorted(lines, key=order)


def _noted(table: Table, note: Text) -> Table:
    return replace(table, caption=sentences(note, table.caption))
