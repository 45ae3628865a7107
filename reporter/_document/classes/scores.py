"""Micro against macro, and the tables of classes."""

import math
from dataclasses import replace

import numpy as np

from reporter._core.arrays import Ints
from reporter._core.classes.averages import MEASURES, METRICS
from reporter._core.classes.breakdown import LEAST_GAP, ClassBreakdown
from reporter._core.classes.evaluation import ByClass
from reporter._core.stats.intervals import FEWEST_ITEMS
from reporter._document import cells
from reporter._document.blocks import Block, Cell, Column, Number, Paragraph, Row, Section, Table
from reporter._document.charts import Axis, Bar, Bars, Plot, Series
from reporter._document.classes import views
from reporter._document.composer import Layout
from reporter._document.selection import Selection
from reporter._messages import (
    Message,
    Span,
    Text,
    capitalized,
    decimal,
    formatted,
    msg,
    msgn,
    percent,
    sentences,
    shortened,
)

FIRST_CLASSES = 7
_BARS = 6
_MOST_POINTS = 300
_F1 = METRICS["f1"]

SCORE_COLUMNS = (*(Column(METRICS[key].label) for key in MEASURES), Column(cells.INTERVAL))


def class_column(evaluation: ByClass) -> Column:
    return cells.words(capitalized(evaluation.class_word))


def size_column(evaluation: ByClass) -> Column:
    return Column(capitalized(evaluation.member.many))


def counted_classes(count: int) -> Message:
    return msgn("{count} class", "{count} classes", count)


def class_name(evaluation: ByClass, code: int, limit: int = 80) -> Text:
    return shortened(evaluation.shown_name(code), limit)


def class_links(evaluation: ByClass, codes: Ints) -> tuple[Selection, ...]:
    return tuple(views.of_class(evaluation, code) for code in codes)


def bracketed(number: Text) -> Text:
    # Translators: a number after a class's name. The leading space belongs to the brackets.
    return msg(" ({number})", number=number)


def micro_against_macro(evaluation: ByClass) -> Section:
    classes = evaluation.breakdown
    text = msg(
        "Micro F1 counts every decision once, so large classes decide it. Macro F1 counts every class "
        "once, so a weak small class costs as much as a weak large one."
    )
    agreement = msg(
        "Here they agree within {gap}: {micro} and {macro}.",
        gap=formatted(LEAST_GAP),
        micro=decimal(classes.micro),
        macro=decimal(classes.macro),
    )
    blocks: list[Block] = [Paragraph(text if classes.has_gap else sentences(text, agreement))]
    if len(classes) > 2 and classes.has_gap:
        blocks.append(Row((_size_against_f1(evaluation), _gap_shares(evaluation))))
    elif classes.has_gap:
        blocks.append(_gap_shares(evaluation))
    elif len(classes) > FIRST_CLASSES and np.ptp(classes.f1):
        blocks.append(_size_against_f1(evaluation))
    return Section(msg("Micro against macro"), tuple(blocks))


def _size_against_f1(evaluation: ByClass) -> Plot:
    classes = evaluation.breakdown
    suspect = np.isin(np.arange(len(classes)), classes.suspects) & classes.has_gap
    occurring = np.flatnonzero(classes.support)
    by_size = occurring[np.argsort(classes.support[occurring], kind="stable")]
    drawn = by_size[np.unique(np.linspace(0, len(by_size) - 1, min(len(by_size), _MOST_POINTS)).astype(int))]
    sizes = classes.support[drawn]
    least, most = float(sizes.min(initial=classes.support.max() or 1)), float(sizes.max(initial=1))
    span = (least / 1.15, most * 1.15)
    # Translators: the labels of the lines at micro F1 and macro F1.
    guides = ((msg("micro {score}"), classes.micro), (msg("macro {score}"), classes.macro))
    series = [
        Series(span, (value, value), "guide", "neutral", label.given(score=decimal(value)))
        for label, value in guides
    ]
    for places, weak in ((drawn[~suspect[drawn]], False), (drawn[suspect[drawn]], True)):
        if len(places):
            points = tuple(classes.support[places].tolist()), tuple(classes.f1[places].tolist())
            opens = class_links(evaluation, classes.codes[places])
            series.append(Series(*points, "points", "bad" if weak else "good", opens=opens))
    if not suspect.any():
        key = msg("One point per class.")
    elif classes.gap > 0:
        key = msg("Triangles are small classes that score below micro F1.")
    else:
        key = msg("Triangles are large classes that score below macro F1.")
    caption = sentences(key, cells.cut(len(drawn), counted_classes(len(classes))))
    floor = 0.5 if classes.f1.min() > 0.55 else 0
    return Plot(
        Axis(capitalized(msg("{members} in class", members=evaluation.member.many)), log=most >= 8 * least),
        Axis("F1", (floor, 1)),
        tuple(series),
        caption,
    )


def _gap_shares(evaluation: ByClass) -> Bars:
    classes = evaluation.breakdown
    shares = classes.gap_share * np.sign(classes.gap)
    largest = np.argsort(-shares, kind="stable")[:_BARS]
    bars = tuple(
        Bar(
            class_name(evaluation, classes.codes[i], 40),
            float(shares[i]),
            decimal(shares[i]),
            "bad" if classes.weak[i] else "good",
            views.of_class(evaluation, classes.codes[i]),
        )
        for i in largest
    )
    total = (
        msg("The {shown} largest shares. All {total} add up to {gap}.", shown=len(bars), total=len(classes))
        if len(bars) < len(classes)
        else msg("The shares add up to {gap}.")
    )
    caption = sentences(total.given(gap=decimal(abs(classes.gap))), msg("Outlined bars are weak classes."))
    return Bars(msg("Share of the gap"), bars, caption)


def score_cells(classes: ClassBreakdown, place: int) -> tuple[Cell, ...]:
    low, high = (float(ends[place]) for ends in classes.f1_interval)
    few = classes.support[place] < FEWEST_ITEMS
    return (
        cells.number(classes.precision[place]),
        cells.number(classes.recall[place]),
        cells.score(
            _F1, classes.f1[place], bar="bad" if classes.f1[place] < classes.micro - LEAST_GAP else "good"
        ),
        Number(math.nan, cells.TOO_FEW) if few else cells.interval(_F1, low, high),
    )


def weakest_first(evaluation: ByClass) -> Ints:
    """Places in the breakdown: the classes behind the gap, then the rest by the upper bound of F1."""
    classes = evaluation.breakdown
    order = np.argsort(np.nan_to_num(classes.f1_interval[1], nan=1), kind="stable")
    suspects = classes.suspects if classes.has_gap else order[:0]
    return np.append(suspects, order[~np.isin(order, suspects)])


def classes_to_check(evaluation: ByClass) -> list[Section]:
    classes = evaluation.breakdown
    order = weakest_first(evaluation)
    truth, prediction, counts = evaluation.outcomes.confusions
    rows = []
    places = order[classes.f1[order] < 1][:FIRST_CLASSES]
    for place in places:
        code, usual = classes.codes[place], np.flatnonzero(truth == classes.codes[place])[:1]
        taken_for: Cell = ""
        for pair in usual:
            share = percent(counts[pair] / classes.support[place])
            taken_for = (
                Span(class_name(evaluation, prediction[pair], 48), "name"),
                Span(bracketed(share), "muted"),
            )
        rows.append(
            (
                class_name(evaluation, code, 48),
                taken_for,
                cells.count(classes.support[place]),
                *score_cells(classes, place),
            )
        )
    if not rows:
        return []
    columns = (
        class_column(evaluation),
        cells.words(msg("Most often taken for")),
        size_column(evaluation),
        *SCORE_COLUMNS,
    )
    opens = class_links(evaluation, classes.codes[places])
    table = Table(columns, tuple(rows), cells.cut(len(rows), counted_classes(len(classes))), opens=opens)
    return [Section(msg("Classes to check first"), (table,))]


def class_table(evaluation: ByClass, layout: Layout) -> Table:
    table = _class_table(evaluation, layout.max_rows)
    if len(table.rows) < min(len(evaluation.breakdown), cells.MOST_ROWS):
        return replace(table, longer=_class_table(evaluation, cells.MOST_ROWS))
    return table


def _class_table(evaluation: ByClass, limit: int) -> Table:
    classes, counts = evaluation.breakdown, evaluation.class_counts()
    places = np.arange(len(classes)) if len(classes) <= limit else weakest_first(evaluation)[:limit]

    def counted(place: int, code: int) -> list[Number]:
        opens = {
            "tp": views.taken_for(evaluation, code, code),
            "fp": views.added(evaluation, code),
            "fn": views.missed(evaluation, code),
        }
        return [cells.count(column[place], opens.get(name)) for name, column in counts.items()]

    codes = classes.codes[places]
    rows = tuple(
        (
            class_name(evaluation, code),
            cells.count(classes.support[place]),
            *counted(place, code),
            *score_cells(classes, place),
        )
        for place, code in zip(places.tolist(), codes.tolist(), strict=True)
    )
    titles = (Column(name.upper()) for name in counts)
    columns = (class_column(evaluation), size_column(evaluation), *titles, *SCORE_COLUMNS)
    caption = cells.cut(
        len(rows), counted_classes(len(classes)), msg("These are the weakest; per_class() gives all.")
    )
    return Table(columns, rows, caption, opens=class_links(evaluation, codes))


def class_section(evaluation: ByClass, layout: Layout) -> Section:
    # Translators: {kind} is "class" or "type".
    return Section(msg("Scores by {kind}", kind=evaluation.class_word), (class_table(evaluation, layout),))


def quotient(numerator: Text | int, denominator: int) -> Text:
    return msg("{numerator} ÷ {denominator}", numerator=numerator, denominator=denominator)


def worked_average(classes: ClassBreakdown, key: str) -> Text:
    """A micro or macro average with these classes' numbers; nothing for any other score."""
    average, _, measure = key.rpartition("_")
    if measure not in MEASURES or average not in ("micro", "macro"):
        return ""
    if average == "macro":
        return quotient(decimal(getattr(classes, measure).sum()), len(classes))
    hits, support, predicted = (int(each.sum()) for each in (classes.tp, classes.support, classes.predicted))
    if measure == "f1":
        return quotient(2 * hits, support + predicted)
    return quotient(hits, predicted if measure == "precision" else support)
