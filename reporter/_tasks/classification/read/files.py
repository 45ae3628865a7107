"""Which columns of a classifier's files are the truth, the predictions and the scores."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from reporter._core.errors import InputError
from reporter._core.wording import quoted
from reporter._readers.cells.values import is_number, is_text
from reporter._readers.cells.written_lists import with_lists_parsed
from reporter._readers.column import Column
from reporter._readers.join.pairing import Pair
from reporter._readers.names import PREDICTED_LABEL, SCORE, TRUE_LABEL, folded
from reporter._tasks.classification.options import ClassificationOptions
from reporter._tasks.classification.read.inputs import are_scores, classification_input
from reporter._tasks.classification.read.labels import split_labels
from reporter._tasks.classification.read.score_columns import found_scores
from reporter._tasks.classification.score.inputs import ClassificationInput, LabelColumn

_INDICATOR = re.compile(r"(?i)[01]([.,]0*(e\+00)?)?|true|false")


def classification_from_files(
    pair: Pair, options: ClassificationOptions, separator: str | None = None
) -> ClassificationInput:
    """`separator` splits cells into sets of labels."""
    truth, prediction, scores, used = named_columns(pair, separator)
    if not scores and are_scores(prediction, truth):
        scores, prediction = prediction, []
        if len(scores) == 1:
            pair.truth.log.assume(
                f"{scores[0].name} was read as scores.", "It holds fractions, and the truth does not."
            )
    elif not scores:
        spare = pair.predictions.others([pair.prediction_ids, *used])
        scores = found_scores(spare, truth, prediction, options)
    if not prediction and not scores:
        raise pair.predictions.lacks(PREDICTED_LABEL)
    if scores and options.threshold != 0.5 and not pair.options.pred_col:
        prediction = []
    data = classification_input(
        truth,
        prediction,
        [with_lists_parsed(column) for column in scores],
        pair.annotations([*used, *scores]),
    )
    if data.truth.lengths is None:
        _note_unknown_header(data, truth[0], pair)
        _note_joined_labels(data.truth, truth[0])
    return data


def named_columns(
    pair: Pair, separator: str | None
) -> tuple[list[Column], list[Column], list[Column], list[Column]]:
    """The truth, predictions and scores that flags and headers point to, and the columns that they use up."""
    truth = pair.truth_columns(TRUE_LABEL, PREDICTED_LABEL) or _indicator_columns(pair)
    if not truth:
        raise pair.lacks(TRUE_LABEL, PREDICTED_LABEL)
    scores = [pair.predictions.pick(name, SCORE.flag) for name in pair.options.score_col]
    prediction = _prediction_columns(pair, truth, scores)
    used = [*truth, *prediction, *scores]
    return _as_labels(truth, separator), _as_labels(prediction, separator), scores, used


def _prediction_columns(pair: Pair, truth: Sequence[Column], scores: Sequence[Column]) -> list[Column]:
    table = pair.predictions
    if scores and not pair.options.pred_col:
        named = table.find(PREDICTED_LABEL, taken=[*truth, *scores])
        return [] if named is None else [named]
    found = pair.prediction_columns(PREDICTED_LABEL, truth)
    if found or pair.is_one_table or len(truth) == 1:
        return found
    rest = table.others([pair.prediction_ids])
    if not (table.has_header and pair.truth.has_header):
        return rest
    by_name = {folded(column.header or ""): column for column in rest} | {
        column.header: column for column in rest
    }
    alike = [by_name.get(column.header) or by_name.get(folded(column.header or "")) for column in truth]
    if any(alike) and not all(alike):
        raise InputError(
            f"{table.name} has no column {truth[alike.index(None)].title}, which {pair.truth.name} has. "
            "Add it, or list the labels' columns with --truth-col and --pred-col."
        )
    return [replace(column, header=true.header) for column, true in zip(alike, truth, strict=True) if column]


def _indicator_columns(pair: Pair) -> list[Column]:
    sliced = [pair.truth.get(name) for name in pair.options.by]
    rest = [] if pair.is_one_table else pair.truth.others([pair.truth_ids, *sliced])
    found = [column for column in rest if _is_mostly_indicator(column)]
    return found if len(found) > 1 else []


def _is_mostly_indicator(column: Column) -> bool:
    """A stray value must not hide a label's column: it is reported later, with its line."""
    sample = column.array[:200]
    if not (is_text(sample.type) or is_number(sample.type) or pa.types.is_boolean(sample.type)):
        return False
    counts = Counter(str(value).strip() for value in sample.to_pylist() if value not in (None, ""))
    return sum(count for value, count in counts.items() if _INDICATOR.fullmatch(value)) > 0.7 * counts.total()


def _as_labels(columns: list[Column], separator: str | None) -> list[Column]:
    if len(columns) != 1:
        return columns
    column = with_lists_parsed(columns[0])
    return [split_labels(column, separator) if separator else column]


def _note_unknown_header(data: ClassificationInput, truth: Column, pair: Pair) -> None:
    """A header of words above labels of words shows only as a class that occurs once, at the top."""
    if not truth.untyped or pair.truth.has_header or pair.options.header is not None:
        return
    counts = np.bincount(data.truth.codes)
    first = data.truth.values[data.truth.codes[0]]
    if counts[data.truth.codes[0]] == 1 and (counts == 1).sum() == 1 and len(data.truth) > 2 * len(counts):
        truth.log.assume(
            f"The first row of {truth.source} may be a header, but was scored.",
            f"{quoted(first)} occurs nowhere else. Pass --header if it is one, or --no-header if it is not.",
            "warning",
        )


def _note_joined_labels(labels: LabelColumn, truth: Column) -> None:
    known = set(labels.values)
    for separator in "|;,":
        joined = [label for label in labels.values if isinstance(label, str) and separator in label]
        if any(known & {part.strip() for part in label.split(separator)} for label in joined):
            truth.log.assume(
                f"Labels such as {quoted(joined[0])} were each read as one class.",
                f"If they are sets of labels, pass --label-sep '{separator}'.",
                "warning",
            )
            return
