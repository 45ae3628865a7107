"""Answers that come in dicts: keyed by id, as columns, or as a record each."""

from collections.abc import Mapping, Sequence, Sized
from functools import cache
from numbers import Real
from operator import itemgetter
from typing import Any

import pyarrow as pa

from reporter._messages import msg
from reporter._readers.cells.values import is_list, is_text
from reporter._readers.column import Column
from reporter._readers.names import ANSWER, PREDICTED_ANSWER, QUESTION_ID, folded
from reporter._readers.objects import COLLECTIONS, plain, spelled
from reporter._readers.table import holds_records
from reporter._readers.tables.memory import table_of

# Folded; the earlier wins. Beside a key that says "answer", "text" is the passage.
ANSWER_KEYS = ("goldanswers", "goldanswer", "answers", "answer", "answertext", "text", "aliases", "inputtext")
PREDICTION_KEYS = (*PREDICTED_ANSWER.names, "answer", "text")
_COLUMN_NAMES = {*QUESTION_ID.names, *ANSWER.names, *PREDICTED_ANSWER.names}


def is_keyed(values: Any) -> bool:
    """A dict from id to answer, unlike a dict of columns such as {"id": [...], "answers": [...]}."""
    return isinstance(values, Mapping) and not (
        all(isinstance(cells, Sized) and not isinstance(cells, str | Mapping) for cells in values.values())
        and any(folded(str(key)) in _COLUMN_NAMES for key in values)
    )


def record_fields(column: Column, ids: Column | None = None) -> list[Column]:
    """Records as the columns of a table, if their keys say which is which. `ids` outrank their own."""
    given = [] if ids is None else [ids]
    if not holds_records(column) or not all(isinstance(cell, Mapping | None) for cell in column.objects):
        return [*given, column]
    if not any(column.objects):
        return [*given, column]
    table = table_of([cell or {} for cell in column.objects], column.source, column.log)
    own_ids = table.matches(QUESTION_ID)
    if not (table.matches(ANSWER) or table.matches(PREDICTED_ANSWER)):
        return [*(given or own_ids[:1]), column]
    return [*given, *table.others(own_ids if given else ())]


def without_records(column: Column, keys: Sequence[str], *, keep_floats: bool = False) -> Column:
    """The texts inside {"text": [...]} and [{"text": ...}]. With `keep_floats`, 147.0 is not "147"."""
    kind = None if column.typed is None else column.array.type
    if kind is not None and is_text(kind.value_type if is_list(kind) else kind):
        return column
    fold = cache(folded)
    spell = spelled if keep_floats and not column.in_arrow else _spelled_answer

    def texts(value: Any, row: int) -> Any:
        if isinstance(value, Mapping):
            fields = {fold(str(key)): member for key, member in value.items()}
            key = next((key for key in keys if key in fields), None)
            if key is None:
                raise column.error(row, "this dict has no key “text” or “answer”. Pass the answer's text.")
            found = texts(fields[key], row)
            # TriviaQA's aliases need not include the answer itself.
            if key == "aliases" and (main := texts(fields.get("value"), row)):
                aliases = found if isinstance(found, list) else [found]
                return [main, *(alias for alias in aliases if alias != main)]
            return found
        value = plain(value)
        return [texts(member, row) for member in value] if isinstance(value, COLLECTIONS) else spell(value)

    return column.holding([texts(cell, row) for row, cell in enumerate(column.objects)])


def best_answers(predictions: Column) -> Column:
    """Keep the likeliest of each question's n-best records."""
    kind = None if predictions.typed is None else predictions.array.type
    if kind is not None and not (is_list(kind) and pa.types.is_struct(kind.value_type)):
        return predictions
    cells = predictions.objects
    best = [_likeliest(cell) for cell in cells]
    if any(record is not None and len(cell) > 1 for record, cell in zip(best, cells, strict=True)):
        predictions.log.assume(
            msg("{column} holds several answers per question.", column=predictions.name),
            msg("The one with the highest probability or score was used."),
        )
    return predictions.holding([record or cell for record, cell in zip(best, cells, strict=True)])


def _likeliest(cell: Any) -> Any:
    for key in ("probability", "score") if isinstance(cell, list) and cell else ():
        if all(isinstance(record, Mapping) and isinstance(record.get(key), Real) for record in cell):
            return max(cell, key=itemgetter(key))
    return None


def _spelled_answer(value: Any) -> str | None:
    # A column of numbers with a gap or one fraction turns 1990 into 1990.0, which would not match.
    return spelled(int(value) if isinstance(value, float) and value.is_integer() else value)
