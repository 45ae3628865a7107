"""What is taken for what."""

import numpy as np

from reporter._core.arrays import ratio
from reporter._document import cells
from reporter._document.blocks import Block, Column, Section, Table
from reporter._document.charts import Heatmap
from reporter._document.composer import Layout
from reporter._messages import msg, msgn, sentences
from reporter._tasks.classification.report.classes import EXAMPLES, class_name
from reporter._tasks.classification.score.confusion import confusion_counts
from reporter._tasks.classification.score.evaluation import ClassificationEvaluation

_MOST_IN_MATRIX = 20
_MOST_WITH_COUNTS = 10
_TOP_PAIRS = 10


def confusion_section(evaluation: ClassificationEvaluation, layout: Layout) -> list[Section]:
    size, blocks = len(evaluation.breakdown), list[Block]()
    if 2 <= size <= _MOST_IN_MATRIX:
        blocks.append(matrix(evaluation))
    if size > _MOST_WITH_COUNTS and len(evaluation.outcomes.confusions.truth):
        blocks.append(top_pairs(evaluation, min(_TOP_PAIRS, layout.max_rows)))
    return [Section(msg("Confusions"), tuple(blocks))] if blocks else []


def matrix(evaluation: ClassificationEvaluation) -> Heatmap:
    classes = evaluation.breakdown
    counts = confusion_counts(evaluation.outcomes, classes.codes)
    shares = ratio(counts, classes.support[:, None])
    if len(classes) <= _MOST_WITH_COUNTS:
        shown = [[f"{count:,}" for count in row] for row in counts]
        unit = msg("Examples, shaded by their share of the true class.")
    else:
        shown = [[f"{100 * share:.0f}" if share >= 0.01 else "" for share in row] for row in shares]
        unit = msg("Percent of each true class; blank is under 1.")
    pairing = msg("Off the diagonal, the row’s label was missed and the column’s wrongly added.")
    caption = sentences(unit, pairing) if evaluation.settings.multilabel else unit
    labels = tuple(class_name(evaluation, code, 40) for code in classes.codes)
    return Heatmap(
        msg("Truth"),
        msg("Prediction"),
        labels,
        tuple(map(tuple, shares.tolist())),
        tuple(map(tuple, shown)),
        caption,
    )


def top_pairs(evaluation: ClassificationEvaluation, limit: int) -> Table:
    truth, prediction, counts = evaluation.outcomes.confusions
    support = evaluation.outcomes.totals[1]
    rows = tuple(
        (
            class_name(evaluation, truth[pair]),
            class_name(evaluation, prediction[pair]),
            cells.count(counts[pair]),
            cells.share(counts[pair] / support[truth[pair]]),
            cells.share(counts[pair] / np.sum(counts)),
        )
        for pair in range(min(limit, len(counts)))
    )
    columns = (
        cells.words(msg("Truth")),
        cells.words(msg("Taken for")),
        EXAMPLES,
        Column(msg("Of its class")),
        Column(msg("Of all confusions")),
    )
    pairs = msgn("{count} confused pair", "{count} confused pairs", len(counts))
    return Table(columns, rows, cells.cut(len(rows), pairs, msg("These are the most frequent.")))
