"""An example's true and predicted labels, with their scores and marks."""

from collections.abc import Callable
from typing import TypeAlias

from reporter._document.classes.scores import bracketed, class_name
from reporter._document.extraction import NOTHING_EXTRACTED
from reporter._messages import Style, Text, commas, decimal, listed, msg, shortened
from reporter._tasks.classification.score.evaluation import ClassificationEvaluation
from reporter._tasks.classification.score.settings import PREDICTION, SCORES, TRUTH

TRUTH_TITLE = msg("Truth")
_MOST_LABELS_SHOWN = 12

_Mark: TypeAlias = Callable[[Text, Style], Text]


def label_lines(
    evaluation: ClassificationEvaluation, row: int, baseline: ClassificationEvaluation | None, mark: _Mark
) -> list[tuple[Text, Text]]:
    """The truth, then each system's prediction."""
    truth, prediction = codes_at(evaluation, TRUTH, row), codes_at(evaluation, PREDICTION, row)
    lines: list[tuple[Text, Text]] = [
        (
            TRUTH_TITLE,
            side_labels(evaluation, row, truth, prediction, "missing", mark, scored=baseline is None),
        )
    ]
    for system in (baseline, evaluation) if baseline is not None else (evaluation,):
        role = shortened(system.context.name, 40) if baseline is not None else msg("Prediction")
        given = codes_at(system, PREDICTION, row)
        lines.append((role, side_labels(system, row, given, truth, "extra", mark, scored=True)))
    return lines


def codes_at(evaluation: ClassificationEvaluation, column: str, row: int) -> list[int]:
    value = evaluation.cell(column, row)
    return value if isinstance(value, list) else [value]


def side_labels(
    evaluation: ClassificationEvaluation,
    row: int,
    codes: list[int],
    others: list[int],
    style: Style,
    mark: _Mark,
    *,
    scored: bool,
) -> Text:
    """One side's labels. In a label set, those that the other side lacks get the style."""
    settings = evaluation.settings
    if codes == [evaluation.no_class]:
        return mark(NOTHING_EXTRACTED, "muted")
    scores = dict(zip(settings.scored, evaluation.cell(SCORES, row) or (), strict=True))
    labels: list[Text] = []
    for code in codes[:_MOST_LABELS_SHOWN]:
        differs = settings.multilabel and code not in others
        name = mark(class_name(evaluation, code), style if differs else "name")
        score = scores.get(settings.classes[code])
        if score is None and len(scores) == 1 and settings.probabilities:
            score = 1 - next(iter(scores.values()))
        labels.append(
            (name, mark(bracketed(decimal(score)), "muted")) if scored and score is not None else name
        )
    if len(codes) > len(labels):
        return listed(labels, len(labels), len(codes))
    return commas(labels) or mark(msg("no label"), "muted")
