"""Micro against macro, and the tables of classes."""

import math

import numpy as np

from reporter._core.arrays import Ints
from reporter._core.stats.intervals import FEWEST_ITEMS
from reporter._core.wording import counted, decimal, percent, shortened
from reporter._document import cells
from reporter._document.blocks import Block, Cell, Column, Number, Paragraph, Row, Section, Span, Table
from reporter._document.charts import Axis, Bar, Bars, Plot, Series
from reporter._document.composer import Layout
from reporter._tasks.classification.score.breakdown import LEAST_GAP
from reporter._tasks.classification.score.evaluation import ClassificationEvaluation
from reporter._tasks.classification.score.metrics import METRICS

FIRST_CLASSES = 7
_BARS = 6
_MOST_POINTS = 300
_F1 = METRICS["f1"]


def class_name(evaluation: ClassificationEvaluation, code: int, limit: int = 80) -> str:
    return shortened(str(evaluation.names[code]), limit)


def micro_against_macro(evaluation: ClassificationEvaluation) -> Section:
    classes = evaluation.breakdown
    text = (
        "Micro F1 counts every decision once, so large classes decide it. Macro F1 counts every class "
        "once, so a weak small class costs as much as a weak large one."
    )
    if not classes.has_gap:
        text += f" Here they agree within {LEAST_GAP}: {decimal(classes.micro)} and {decimal(classes.macro)}."
    blocks: list[Block] = [Paragraph(text)]
    if len(classes) > 2 and classes.has_gap:
        blocks.append(Row((_size_against_f1(evaluation), _gap_shares(evaluation))))
    elif classes.has_gap:
        blocks.append(_gap_shares(evaluation))
    elif len(classes) > FIRST_CLASSES and np.ptp(classes.f1):
        blocks.append(_size_against_f1(evaluation))
    return Section("Micro against macro", tuple(blocks))


def _size_against_f1(evaluation: ClassificationEvaluation) -> Plot:
    classes = evaluation.breakdown
    suspect = np.isin(np.arange(len(classes)), classes.suspects) & classes.has_gap
    occurring = np.flatnonzero(classes.support)
    by_size = occurring[np.argsort(classes.support[occurring], kind="stable")]
    drawn = by_size[np.unique(np.linspace(0, len(by_size) - 1, min(len(by_size), _MOST_POINTS)).astype(int))]
    sizes = classes.support[drawn]
    least, most = float(sizes.min(initial=classes.support.max() or 1)), float(sizes.max(initial=1))
    span = (least / 1.15, most * 1.15)
    series = [
        Series(span, (value, value), "guide", "neutral", f"{name} {decimal(value)}")
        for name, value in (("micro", classes.micro), ("macro", classes.macro))
    ]
    for places, weak in ((drawn[~suspect[drawn]], False), (drawn[suspect[drawn]], True)):
        if len(places):
            points = tuple(classes.support[places].tolist()), tuple(classes.f1[places].tolist())
            series.append(Series(*points, "points", "bad" if weak else "good"))
    caption = "One point per class."
    if suspect.any():
        caption = "Triangles are " + (
            "small classes that score below micro F1."
            if classes.gap > 0
            else "large classes that score below macro F1."
        )
    caption = f"{caption} {cells.cut(len(drawn), len(classes), 'class')}".strip()
    floor = 0.5 if classes.f1.min() > 0.55 else 0
    return Plot(
        Axis("Examples in class", log=most >= 8 * least), Axis("F1", (floor, 1)), tuple(series), caption
    )


def _gap_shares(evaluation: ClassificationEvaluation) -> Bars:
    classes = evaluation.breakdown
    shares = classes.gap_share * np.sign(classes.gap)
    largest = np.argsort(-shares, kind="stable")[:_BARS]
    bars = tuple(
        Bar(
            class_name(evaluation, classes.codes[i], 40),
            float(shares[i]),
            decimal(shares[i]),
            "bad" if classes.weak[i] else "good",
        )
        for i in largest
    )
    opening = (
        f"The {len(bars)} largest shares. All {len(classes):,}" if len(bars) < len(classes) else "The shares"
    )
    return Bars(
        "Share of the gap",
        bars,
        f"{opening} add up to {decimal(abs(classes.gap))}. Outlined bars are weak classes.",
    )


def _score_cells(evaluation: ClassificationEvaluation, place: int) -> tuple[Cell, ...]:
    classes = evaluation.breakdown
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


_SCORE_COLUMNS = tuple(map(Column, ("Precision", "Recall", "F1", "95% interval")))


def weakest_first(evaluation: ClassificationEvaluation) -> Ints:
    """Places in the breakdown: the classes behind the gap, then by how low F1 surely is."""
    classes = evaluation.breakdown
    order = np.argsort(np.nan_to_num(classes.f1_interval[1], nan=1), kind="stable")
    suspects = classes.suspects if classes.has_gap else order[:0]
    return np.append(suspects, order[~np.isin(order, suspects)])


def classes_to_check(evaluation: ClassificationEvaluation) -> list[Section]:
    classes = evaluation.breakdown
    order = weakest_first(evaluation)
    truth, prediction, counts = evaluation.outcomes.confusions
    rows = []
    for place in order[classes.f1[order] < 1][:FIRST_CLASSES]:
        code, usual = classes.codes[place], np.flatnonzero(truth == classes.codes[place])[:1]
        taken_for: Cell = ""
        for pair in usual:
            share = percent(counts[pair] / classes.support[place])
            taken_for = (
                Span(class_name(evaluation, prediction[pair], 48), "name"),
                Span(f" ({share})", "muted"),
            )
        rows.append(
            (
                class_name(evaluation, code, 48),
                taken_for,
                cells.count(classes.support[place]),
                *_score_cells(evaluation, place),
            )
        )
    if not rows:
        return []
    columns = (cells.words("Class"), cells.words("Most often taken for"), Column("Examples"), *_SCORE_COLUMNS)
    return [
        Section(
            "Classes to check first",
            (Table(columns, tuple(rows), cells.cut(len(rows), len(classes), "class")),),
        )
    ]


def class_table(evaluation: ClassificationEvaluation, layout: Layout, places: Ints | None = None) -> Table:
    classes, caption = evaluation.breakdown, ""
    if places is None:
        places = np.arange(len(classes))
        if len(classes) > layout.max_rows:
            places = np.argsort(-classes.support, kind="stable")[: layout.max_rows]
            caption = (
                f"The {len(places):,} largest of {counted(len(classes), 'class')}; per_class() gives all."
            )
    rows = []
    for place in places:
        hits, support, predicted = classes.tp[place], classes.support[place], classes.predicted[place]
        counts = (
            support,
            hits,
            predicted - hits,
            support - hits,
            len(evaluation) - support - predicted + hits,
        )
        rows.append(
            (
                class_name(evaluation, classes.codes[place]),
                *map(cells.count, counts),
                *_score_cells(evaluation, place),
            )
        )
    columns = (cells.words("Class"), *map(Column, ("Examples", "TP", "FP", "FN", "TN")), *_SCORE_COLUMNS)
    return Table(columns, tuple(rows), caption)
