"""Both sides' sentences and their tokens, checked against each other."""

import ast
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter._core.arrays import Ints, to_numpy, unnested
from reporter._core.context import Annotations
from reporter._core.errors import InputError
from reporter._core.wording import counted, quoted
from reporter._readers.cells.values import first_true, is_list, is_text
from reporter._readers.cells.written_lists import with_lists_parsed
from reporter._readers.column import Column, check_same_length
from reporter._readers.log import Log
from reporter._tasks.tagging.read.spans import span_side
from reporter._tasks.tagging.read.tags import tag_side
from reporter._tasks.tagging.read.tokens import blanked, token_lists, tokens_in, words
from reporter._tasks.tagging.score.evaluate import Side, TaggingInput


def tagging_input(
    truth: Column, prediction: Column, tokens: Column | None, annotations: Annotations
) -> TaggingInput:
    check_same_length(truth, prediction, *([] if tokens is None else [tokens]))
    true, predicted = _side(truth), _side(prediction)
    lengths, counter = (predicted.lengths, prediction) if true.lengths is None else (true.lengths, truth)
    if lengths is not None and predicted.lengths is not None:
        _check_lengths(prediction, predicted.lengths, "tag", truth, lengths, annotations)
    lists = None
    if tokens is not None:
        lists = token_lists(with_lists_parsed(tokens), lengths)
        if lengths is not None:
            _check_lengths(tokens, _counts(lists, lengths), "token", counter, lengths, annotations)
    elif annotations.texts is not None:
        lists = _tokens_of_texts(annotations.texts, lengths, truth.log)
    known = np.full(len(truth), -1) if lengths is None else lengths
    known = known if lists is None else _counts(lists, known)
    for column, side in ((truth, true), (prediction, predicted)):
        _check_spans(column, side, known)
    return TaggingInput(true, predicted, np.maximum(known, 0), lists, annotations)


def _side(column: Column) -> Side:
    if (flat := _flat_tags(column.cells)) is not None:
        return tag_side(column, *flat)
    array = column.typed
    if array is not None and not pa.types.is_nested(array.type):
        column = _as_lists(column)
        array = column.typed
    if array is None or not is_list(array.type):
        return span_side(column)
    if (row := first_true(array.is_null())) is not None:
        raise column.error(row, "the sentence has no value. Give its tags or spans, or [] for no spans.")
    if pa.types.is_nested(array.type.value_type) or not len(array.flatten()):
        return span_side(column)
    return tag_side(column, *unnested(array))


def _flat_tags(cells: Any) -> tuple[pa.Array, Ints] | None:
    """Python lists of strings end to end, and their lengths. Arrow is far slower on a list of lists."""
    if isinstance(cells, list) and set(map(type, cells)) == {list} and any(cells):
        with suppress(pa.ArrowException, ValueError):
            tags = pa.array(list(chain.from_iterable(cells)), pa.large_string())
            return tags, np.fromiter(map(len, cells), np.int64, len(cells))
    return None


def _as_lists(column: Column) -> Column:
    """Sentences written as text: tags between spaces, or a list as Python or JSON writes it."""
    texts = column.array.cast(pa.large_string())
    if pc.any(pc.starts_with(texts, "[")).as_py():
        parsed = with_lists_parsed(replace(column, untyped=True))
        if parsed.typed is None or not is_text(parsed.array.type):
            return parsed
        return column.holding(list(map(_literal, texts.to_pylist())))
    lists = words(texts)
    longest = pc.max(pc.list_value_length(lists)).as_py()
    if longest == 0:
        column.refuse_whole(InputError(f"{column.name} is blank. Give each token a tag, such as O."))
    if len(lists) > 1 and longest == 1:
        column.refuse_whole(
            InputError(
                f"{column.name} has a single value per item, so its sentences cannot be told apart. Give a "
                "list of tags for each sentence or, in a CoNLL file, a blank line after each."
            )
        )
    return column.holding(lists)


def _literal(text: str | None) -> Any:
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return ast.literal_eval(text or "")
    return text


def _counts(lists: pa.Array, otherwise: Ints) -> Ints:
    return to_numpy(pc.coalesce(pc.list_value_length(lists), pa.array(otherwise, pa.int64())))


def _tokens_of_texts(texts: pa.Array, lengths: Ints | None, log: Log) -> pa.Array:
    """A text that was tokenized otherwise than its tags has no tokens, and is shown without marks."""
    lists = tokens_in(texts, lengths, log)
    return lists if lengths is None else blanked(lists, _counts(lists, lengths) != lengths)


def _check_lengths(
    column: Column, counts: Ints, noun: str, other: Column, expected: Ints, annotations: Annotations
) -> None:
    if (row := first_true(counts != expected)) is None:
        return
    if annotations.ids is not None:
        sentence = f"sentence {quoted(annotations.ids[row].as_py())}"
    else:
        sentence = f"sentence {row + 1}" if column.is_whole else "the sentence"
    raise column.error(
        row,
        f"{sentence} has {counted(counts[row], noun)}, but {counted(expected[row], 'tag')} in "
        f"{other.where(row)}. Give each token one tag. A model's length limit often cuts sentences short.",
    )


def _check_spans(column: Column, side: Side, lengths: Ints) -> None:
    """`lengths` are −1 where they are not known."""
    entities = side.entities
    limits = lengths[entities.rows]
    if (place := first_true((limits >= 0) & (entities.ends > limits))) is not None:
        raise column.error(
            entities.rows[place],
            f"a span ends at {entities.ends[place]}, but the sentence's length is {limits[place]}. Spans "
            "count tokens from 0 or, where there is only a text, its characters.",
        )
