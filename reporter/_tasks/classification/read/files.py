"""Which columns of a classifier's files are the truth, the predictions and the scores."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from reporter._core.errors import InputError
from reporter._messages import msg
from reporter._readers.cells.numbers import looks_numeric
from reporter._readers.cells.values import is_number, is_text
from reporter._readers.cells.wrapped import only_record_field
from reporter._readers.cells.written_lists import with_lists_parsed
from reporter._readers.column import Column, read_as
from reporter._readers.join.pairing import Pair
from reporter._readers.names import PREDICTED_LABEL, SCORE, TRUE_LABEL, folded
from reporter._tasks.classification.options import ClassificationOptions, Label
from reporter._tasks.classification.read.columns import ClassificationColumns, FileFacts
from reporter._tasks.classification.read.labels import split_labels
from reporter._tasks.classification.read.score_columns import Spare
from reporter._tasks.classification.score.labels import identity, row_markers

_INDICATOR = re.compile(r"(?i)[01]([.,]0*(e\+00)?)?|true|false")


def classification_from_files(pair: Pair, options: ClassificationOptions) -> ClassificationColumns:
    truth = pair.truth_columns(TRUE_LABEL, PREDICTED_LABEL) or _unnamed_truth(pair, options)
    if not truth:
        raise pair.lacks(TRUE_LABEL, PREDICTED_LABEL)
    scores = [pair.predictions.pick(name, SCORE.flag) for name in pair.options.score_col]
    prediction = _prediction_columns(pair, truth, scores)
    used = [*truth, *prediction, *scores]
    others = [] if scores or options.extract else pair.predictions.others([pair.prediction_ids, *used])
    spare = [Spare(column) for column in others]
    if not prediction and not scores and not spare:
        raise pair.predictions.lacks(PREDICTED_LABEL)
    named = bool(pair.options.pred_col)
    if scores and options.threshold != 0.5 and not named:
        prediction = []
    read_as("truth", *truth)
    data = ClassificationColumns.of(
        _as_labels(truth, options.label_sep),
        prediction if options.extract else _as_labels(prediction, options.label_sep),
        [with_lists_parsed(column) for column in scores],
        pair.annotations([*used, *(each.column for each in spare if each.fractions)]),
        options,
    )
    may_have_header = truth[0].untyped and not pair.truth.has_header and pair.options.header is None
    no_predictions = "" if prediction else str(pair.predictions.lacks(PREDICTED_LABEL))
    return replace(data, spare=spare, files=FileFacts(no_predictions, may_have_header, named))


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


def _unnamed_truth(pair: Pair, options: ClassificationOptions) -> list[Column]:
    """The column that is headed like the only one of the predictions, or else a 0/1 column per label."""
    if pair.is_one_table:
        return []
    rest, given = (
        table.others([ids, *map(table.get, pair.options.by)])
        for table, ids in ((pair.truth, pair.truth_ids), (pair.predictions, pair.prediction_ids))
    )
    given = [pair.predictions.pick(name, PREDICTED_LABEL.flag) for name in pair.options.pred_col] or given
    if len(given) == 1:
        headers = [folded(column.header or "") for column in rest]
        if (header := folded(given[0].header or "")) and headers.count(header) == 1:
            target = rest[headers.index(header)]
            pair.truth.note_role(
                target, TRUE_LABEL, msg("To use another, pass {flag}.", flag=TRUE_LABEL.flag)
            )
            return [target]
        # A number per item cannot be scored against columns that have names.
        numbered = not any(header.strip("0123456789") for header in headers)
        if looks_numeric(given[0]) and not (numbered or options.label_names or options.label_sep):
            return []
    found = [column for column in rest if _is_mostly_indicator(column, options.ignore)]
    return found if len(found) > 1 else []


def _is_mostly_indicator(column: Column, ignore: Sequence[Label]) -> bool:
    """A stray value must not hide a label's column: it is reported later, with its line."""
    sample = column.array[:200]
    if not (is_text(sample.type) or is_number(sample.type) or pa.types.is_boolean(sample.type)):
        return False
    counts = Counter(str(value).strip() for value in sample.to_pylist() if value not in (None, ""))
    markers = row_markers(ignore)
    fitting = (value for value in counts if _INDICATOR.fullmatch(value) or identity(value) in markers)
    return sum(counts[value] for value in fitting) > 0.7 * counts.total()


def _as_labels(columns: list[Column], separator: str | None) -> list[Column]:
    if len(columns) != 1:
        return columns
    column = with_lists_parsed(only_record_field(columns[0], ("label",)))
    return [split_labels(column, separator) if separator else column]
