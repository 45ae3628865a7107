"""Gold and predicted answers as the checked input of question answering."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from reporter._core.arrays import Bools, Ints, to_numpy
from reporter._core.context import Annotations
from reporter._core.errors import InputError
from reporter._core.qa.inputs import QAInput
from reporter._core.wording import agreeing, counted
from reporter._readers.annotations import annotations_of, at_rows
from reporter._readers.column import Column, check_same_length
from reporter._readers.formats import Content, read_table
from reporter._readers.log import Log
from reporter._readers.memory import check_indexes, column_of, is_frame, table_of
from reporter._readers.names import ANSWER, PREDICTED_ANSWER, QUESTION_ID
from reporter._readers.objects import COLLECTIONS, plain, spelled
from reporter._readers.options import FileOptions
from reporter._readers.pairing import Pair, paired
from reporter._readers.paths import InputPath, is_path
from reporter._readers.segments import segment_lists, segments
from reporter._readers.table import Table, holds_records
from reporter._readers.text_files import as_lists, expected_texts, one_prediction
from reporter._readers.values import first_true, is_list, is_text

_ANSWER_KEYS = ("text", "answers", "answer", "aliases", "input_text")
_PREDICTION_KEYS = ("prediction_text", "answer", "text", "prediction")


def qa_input(
    answers: Sequence[Column], predictions: Column, annotations: Annotations, rows: Ints | None = None
) -> QAInput:
    """`rows` gives each question's row among the predictions, or -1, when some are missing."""
    check_same_length(*answers, *([predictions] if rows is None else []))
    plain_answers = [_without_records(column, _ANSWER_KEYS) for column in answers]
    lists = segment_lists(plain_answers)
    _check_absent(plain_answers, lists)
    texts = segments(_without_records(predictions, _PREDICTION_KEYS))
    return QAInput(lists, texts if rows is None else at_rows(texts, rows), annotations)


def qa_pair(truth: Table, predictions: Table, options: FileOptions) -> Pair:
    return paired(truth, predictions, options, QUESTION_ID, blanks_count=True, missing_allowed=True)


def qa_from_tables(pair: Pair) -> QAInput:
    answers = expected_texts(pair, ANSWER, PREDICTED_ANSWER)
    prediction = one_prediction(pair, PREDICTED_ANSWER, answers)
    return qa_input(
        as_lists(answers, prediction), prediction, pair.annotations([*answers, prediction]), pair.rows
    )


def qa_from_memory(
    answers: Any, predictions: Any, log: Log, *, ids: Any, texts: Any, metadata: Any
) -> QAInput:
    """Each side is a sequence, a dict keyed by id, a table of records or a path."""
    truth, predicted = answer_table(answers, "answers", log), answer_table(predictions, "predictions", log)
    joined = bool(truth.matches(QUESTION_ID) and predicted.matches(QUESTION_ID))
    check_indexes(
        answers=answers, predictions=None if joined else predictions, texts=texts, metadata=metadata, ids=ids
    )
    if ids is not None:
        if truth.matches(QUESTION_ID):
            raise InputError("answers has ids of its own. Leave out ids.")
        id_column = replace(column_of(ids, "ids", log), header="id")
        check_same_length(truth.columns[0], id_column)
        truth = replace(truth, columns=(id_column, *truth.columns), is_lines=False)
    if isinstance(predictions, Mapping) and not truth.matches(QUESTION_ID):
        raise InputError(
            "predictions is keyed by id, but answers has no ids. Pass ids, or key answers by id too."
        )
    data = qa_from_tables(qa_pair(truth, predicted, FileOptions()))
    items = Column(data.answers, "answers", log)
    given = annotations_of(items, ids=data.annotations.ids, texts=texts, metadata=metadata)
    return replace(
        data, annotations=given if texts is not None else replace(given, texts=data.annotations.texts)
    )


def answer_table(values: Any, name: str, log: Log) -> Table:
    if is_path(values):
        path = InputPath(values)
        if isinstance(values, str) and not path.exists():
            raise InputError(
                f"{name} is a string, but no such file exists. Pass a path, or a list: {name}=[text]."
            )
        return read_table(path, "truth" if name == "answers" else name, FileOptions(), log, Content.ANSWERS)
    if is_frame(values):
        return table_of(values, name, log)
    if isinstance(values, Mapping):
        keys = Column(list(values), name, log, "id")
        columns: tuple[Column, ...] = (keys, Column(list(values.values()), name, log))
    else:
        columns = (column_of(values, name, log),)
        check_same_length(*columns)
        if holds_records(columns[0]) and all(
            isinstance(cell, Mapping) and "id" in cell for cell in columns[0].objects
        ):
            records = table_of(columns[0].objects, name, log)
            named = records.matches(ANSWER) or records.matches(PREDICTED_ANSWER)
            return records if named else Table(name, (records.pick("id", "ids"), *columns), log)
    check_same_length(*columns)
    return Table(name, columns, log)


def _without_records(column: Column, keys: Sequence[str]) -> Column:
    """The texts inside {"text": [...]} and [{"text": ...}]."""
    kind = None if column.typed is None else column.array.type
    if kind is not None and is_text(kind.value_type if is_list(kind) else kind):
        return column

    def texts(value: Any, row: int) -> Any:
        if isinstance(value, Mapping):
            key = next((key for key in keys if key in value), None)
            if key is None:
                raise column.error(row, f"this dict has no key “{keys[0]}”. Pass the answer's text.")
            return texts(value[key], row)
        value = plain(value)
        return (
            [texts(member, row) for member in value]
            if isinstance(value, COLLECTIONS)
            else _spelled_answer(value)
        )

    return column.holding([texts(cell, row) for row, cell in enumerate(column.objects)])


def _spelled_answer(value: Any) -> str | None:
    # A column of numbers with a gap or one fraction turns 1990 into 1990.0, which would not match.
    return spelled(int(value) if isinstance(value, float) and value.is_integer() else value)


def _check_absent(columns: Sequence[Column], lists: pa.Array) -> None:
    """An empty list says "unanswerable". A null may only be a gap in the data."""
    column = columns[0]
    absent: Bools = np.logical_and.reduce([to_numpy(each.array.is_null()) for each in columns])
    if absent.any() and (not column.in_file or absent.all()):
        problem = column.error(
            int(absent.argmax()), "the answer is missing. Use [] for an unanswerable question."
        )
        if not column.in_file:
            raise problem
        column.refuse_whole(problem)
    lengths = to_numpy(lists.value_lengths())
    declared = (
        to_numpy(column.array.value_lengths().fill_null(1)) == 0 if is_list(column.array.type) else False
    )
    blank = (lengths == 0) & ~np.asarray(declared)
    first = first_true(blank)
    if first is not None and column.in_file:
        count = int(blank.sum())
        column.log.assume(
            f"{counted(count, 'question')} with a null answer {agreeing(count, 'was', 'were')} read as "
            "unanswerable.",
            f"The first is at {column.where(first)}. Fill in or remove those that are gaps in the data.",
        )
