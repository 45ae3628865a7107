"""Which classes gained and lost against a baseline."""

import numpy as np

from reporter._core.arrays import Bools
from reporter._core.classes.averages import METRICS
from reporter._core.classes.breakdown import ClassBreakdown
from reporter._core.classes.evaluation import ByClass
from reporter._document import cells
from reporter._document.blocks import Column, Paragraph, Section, Table
from reporter._document.classes.scores import (
    class_column,
    class_links,
    class_name,
    counted_classes,
    size_column,
)
from reporter._document.composer import Layout
from reporter._document.selection import Selection, subset
from reporter._messages import Message, msg, quoted, sentences, shortened

_F1 = METRICS["f1"]


def class_changes(before: ByClass, after: ByClass, layout: Layout) -> Section:
    # Translators: {kind} is "class" or "type".
    title = msg("Gains and losses by {kind}", kind=after.class_word)
    codes = np.union1d(before.breakdown.codes, after.breakdown.codes)
    old, new = (ClassBreakdown(codes, *each.outcomes.totals[:, codes]) for each in (before, after))
    # True labels are listed alike for both systems, so their found-or-missed marks line up.
    was_found, is_found = before.outcomes.found, after.outcomes.found
    truth = after.outcomes.truth.codes
    gained, lost = is_found & ~was_found, was_found & ~is_found
    fixed, broken = (np.bincount(truth[mask], minlength=len(after.names))[codes] for mask in (gained, lost))

    def moved(code: int, entries: Bools, label: Message) -> Selection:
        # Not the facet of changes: one label can be fixed while its item as a whole gets worse.
        return subset(
            label.given(label=quoted(after.names[code])),
            lambda: after.outcomes.row_numbers(after.outcomes.truth)[entries & (truth == code)],
        )

    delta = new.f1 - old.f1
    if not (delta.any() or fixed.any()):
        return Section(title, (Paragraph(msg("No class changed.")),))
    # Weighted by size, so that a class of one example does not crowd out the rest.
    shown = np.argsort(-np.abs(delta) * np.sqrt(new.support), kind="stable")[: layout.max_rows]
    shown = shown[np.argsort(delta[shown], kind="stable")]
    rows = tuple(
        (
            class_name(after, codes[place]),
            cells.count(new.support[place]),
            cells.number(old.f1[place]),
            cells.number(new.f1[place]),
            cells.change(_F1, delta[place]),
            cells.count(fixed[place], moved(codes[place], gained, msg("{label} now found"))),
            cells.count(broken[place], moved(codes[place], lost, msg("{label} now missed"))),
        )
        for place in shown
    )
    names = [msg("{system} F1", system=shortened(each.context.name, 40)) for each in (before, after)]
    columns = (
        class_column(after),
        size_column(after),
        *map(Column, (*names, msg("Change"), msg("Fixed"), msg("Broken"))),
    )
    caption = sentences(
        msg("Losses first. Fixed: missed by the baseline and now found; broken: the reverse."),
        cells.cut(len(rows), counted_classes(len(codes)), msg("These moved most for their size.")),
    )
    return Section(title, (Table(columns, rows, caption, opens=class_links(after, codes[shown])),))
