"""Why a system differs from the baseline: the task's own account, slices, patterns and examples."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from reporter._core.arrays import Ints
from reporter._core.comparison.contrast import Contrast
from reporter._document.blocks import Block, Paragraph, Section
from reporter._document.comparison import tables
from reporter._document.comparison.outside import wins_and_losses
from reporter._document.composer import ComposerFor, Layout
from reporter._document.diagnosis import change_patterns
from reporter._document.examples import Gallery
from reporter._document.selection import BROKEN, CHANGE, FIXED, where
from reporter._document.slices import shown_columns
from reporter._messages import msg, quoted, sentences


class Explainer:
    def __init__(self, contrast: Contrast, layout: Layout, composer_for: ComposerFor) -> None:
        self._contrast = contrast
        self._layout = layout
        self.composers = {
            name: composer_for(contrast[name], layout).among(runs) for name, runs in contrast.runs.items()
        }
        self.baseline = self.composers[contrast.baseline_name]

    def reason(self, name: str) -> list[Section]:
        """The main diagnostic alone. It fits half a page's width."""
        blocks = self.composers[name].change_reason(self.baseline)
        return [Section(msg("Where the change comes from"), tuple(blocks))] if blocks else []

    def sections(self, name: str) -> list[Block]:
        composer = self.composers[name]
        found = self._contrast.patterns(name) if self._layout.examples else None
        patterns = change_patterns(found, composer, self._contrast.item_metric)
        return [
            *composer.change_sections(self.baseline),
            *wins_and_losses(self._contrast, name, self._layout),
            *self.slices(name),
            *patterns,
            *self._items(name),
        ]

    def slices(self, name: str) -> list[Section]:
        contrast = self._contrast
        columns, note = shown_columns(contrast.slicings, self._layout)
        key = contrast.baseline.slice_key(contrast.primary[0], (each.codes for each in columns))
        drawn = [tables.slice_changes(contrast, name, key, slicing, self._layout) for slicing in columns]
        caution = msg(
            "Lines are 95% intervals. Among many slices, about one in twenty leaves out 0 by chance."
        )
        title = msg("Change in {metric} by slice", metric=contrast.metric(key).word)
        return [Section(title, (*drawn, Paragraph(caution, muted=True), *note))] if drawn else []

    def _items(self, name: str) -> Sequence[Section]:
        contrast = self._contrast
        baseline, (wins, ties, losses) = contrast.baseline, contrast.record(name)
        if not wins + losses:
            return []
        record = msg(
            "By {measure}, {system} does better on {wins}, worse on {losses} and the same on {ties}.",
            measure=contrast.item_metric.word,
            system=quoted(name),
            wins=baseline.unit.counted(wins),
            ties=ties,
            losses=losses,
        )
        gallery = Gallery(self.composers[name], self.baseline)
        groups = [
            gallery.group(title, self._telling(name, direction), opens=where(CHANGE, code))
            for title, direction, code in ((msg("Got worse"), -1, BROKEN), (msg("Got better"), 1, FIXED))
        ]
        blocks = [block for section in gallery.section("", groups) for block in section.blocks]
        notes = (
            msg("Each counts with its mean over runs."),
            msg("Those below changed in most runs. Any outputs shown are from each system’s median run.")
            if blocks
            else "",
        )
        moved = ((wins, msg("Fixed"), FIXED), (losses, msg("Broken"), BROKEN))
        lead = Paragraph(
            sentences(record, *(notes if contrast.seeds_measured(name) else ())),
            links=tuple((label, where(CHANGE, code)) for count, label, code in moved if count),
        )
        return [Section(msg("What got better and worse"), (lead, *blocks))]

    def _telling(self, name: str, direction: int) -> Ints:
        """The items that moved, the best illustration first. Equal ones take turns by true class."""
        contrast = self._contrast
        rows, agreement, sizes = contrast.moved(name, direction)
        loser = self.baseline if direction > 0 else self.composers[name]
        merit = loser.mistake_merit()[rows]
        before, after = (contrast.quality(each)[rows] for each in (contrast.baseline, contrast[name]))
        items = pd.DataFrame(
            {
                "seen": (after - before) * direction > 0,  # in the two runs whose outputs are shown
                "usual": merit >= 0,
                "agreement": agreement,
                "size": sizes,
                "merit": merit,
                "kind": contrast.baseline.true_classes()[rows],
            }
        ).sort_values("merit", ascending=False, kind="stable")
        tier = ["seen", "usual", "agreement", "size"]
        items["turn"] = -items.groupby([*tier, "kind"]).cumcount()
        items["common"] = items.groupby("kind")["kind"].transform("size")
        order = items.sort_values([*tier, "turn", "common", "merit"], ascending=False, kind="stable").index
        return rows[np.asarray(order, dtype=np.int64)]
