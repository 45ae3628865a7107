"""Finding a classifier's scores among the columns that no flag names."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from reporter._readers.cells.matrices import holds_fractions, matrix_of
from reporter._readers.cells.numbers import looks_numeric, numbers
from reporter._readers.cells.written_lists import with_lists_parsed
from reporter._readers.column import Column
from reporter._readers.names import SCORE, folded
from reporter._readers.roles.id_columns import is_row_index
from reporter._readers.table import holds_records
from reporter._tasks.classification.options import ClassificationOptions
from reporter._tasks.classification.read.labels import holds_lists, label_column
from reporter._tasks.classification.score.inputs import Label, LabelColumn
from reporter._tasks.classification.score.labels import identity, truth_value

_KIND = "p|probs?|proba|probability|scores?|logits?|class|label|pred"
_AFFIX = re.compile(rf"(?i)^(?:{_KIND})(?:[ _:.-]|(?=\d))|[ _:.-](?:{_KIND})$")


def found_scores(
    spare: Sequence[Column],
    truth: Sequence[Column],
    prediction: Sequence[Column],
    options: ClassificationOptions,
) -> list[Column]:
    """A column per class, or one column with a usual name. What does not fit is left out, with a note."""
    if not spare:
        return []
    classes = label_column(truth, is_truth=True)
    numeric = [column for column in spare if looks_numeric(column)]
    per_class = _per_class(numeric, classes, options, with_prediction=bool(prediction))
    if per_class:
        return per_class
    named = [column for name in SCORE.names for column in spare if folded(column.header or "") == name]
    if not named:
        fractions = [column for column in numeric if holds_fractions(column)]
        if prediction or len(fractions) < 2 or len(numeric) < len(spare):
            return []
        if not is_row_index(numeric[0]):
            return numeric
        numeric[0].log.assume(
            f"{numeric[0].name} was read as row numbers, not as scores.",
            "If it holds scores, name each class’s column with --score-col.",
        )
        return numeric[1:]
    column = with_lists_parsed(named[0])
    if not prediction:
        return [column]
    objection = _objection(column, classes, label_column(prediction), options)
    if objection:
        column.log.assume(f"{column.name} was not used.", f"{objection} To use it anyway, pass --score-col.")
    return [] if objection else [column]


def _per_class(
    numeric: list[Column], truth: LabelColumn, options: ClassificationOptions, *, with_prediction: bool
) -> list[Column]:
    """Columns headed by the classes or their names, as in "cat", "p_cat" or "cat_score"."""
    classes = {identity(label) for label in truth.values} - {identity(label) for label in options.ignore}
    named = _labels_by_name(options)

    def meaning(header: str) -> Hashable:
        return identity(named.get(header, header))

    for headers in (
        [column.header or "" for column in numeric],
        [_AFFIX.sub("", column.header or "") for column in numeric],
    ):
        renamed = [
            replace(column, header=header) for column, header in zip(numeric, headers, strict=True) if header
        ]
        own = [column for column in renamed if meaning(column.header or "") in classes]
        if len(classes) > 1 and {meaning(column.header or "") for column in own} == classes:
            # The other columns may be classes that this test set lacks, or something else, such as a latency.
            wider = [
                column
                for column in renamed
                if meaning(column.header or "") in classes or holds_fractions(column)
            ]
            complete = len(wider) == len(own) or _add_up(own)
            return wider if not complete and (not with_prediction or _add_up(wider)) else own
    return []


def _labels_by_name(options: ClassificationOptions) -> dict[str, Label]:
    names = options.label_names or ()
    if isinstance(names, Mapping):
        return {name: label for label, name in names.items()}
    return dict(zip(names, options.labels or range(len(names)), strict=False))


def _add_up(columns: Sequence[Column]) -> bool:
    return bool(np.allclose(matrix_of(columns)[0].sum(axis=1), 1, atol=1e-3 * len(columns)))


def _objection(
    column: Column, truth: LabelColumn, prediction: LabelColumn, options: ClassificationOptions
) -> str | None:
    """Beside a predicted label, "score" is as often that label's confidence as the positive class's."""
    if holds_records(column):
        return None
    classes = {identity(label) for label in truth.values} - {identity(label) for label in options.ignore}
    if holds_lists(column):
        numbered = all(isinstance(label, int) for label in classes) or options.labels is not None
        return None if numbered else "The order of its classes is unknown without --labels."
    if (
        len(classes) != 2
        or truth.lengths is not None
        or prediction.lengths is not None
        or not looks_numeric(column)
    ):
        return "One score per item suits two classes only."
    if options.pos_label is None and any(
        truth_value(label) is None for label in truth.values if identity(label) in classes
    ):
        return "Without --pos-label, the class that it is for is unknown."
    positive = 1 if options.pos_label is None else identity(options.pos_label)
    said = np.array([positive in (identity(label), truth_value(label)) for label in prediction.values])[
        prediction.codes
    ]
    values = numbers(column)
    if said.all() or not said.any() or values[said].min() < values[~said].max():
        return "No threshold on it gives the predictions, so it may be the confidence in the predicted class."
    return None
