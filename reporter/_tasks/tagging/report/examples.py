"""A sentence with one side's entities marked in place."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from reporter._core.arrays import Bools, offsets_of
from reporter._document.marks import remark
from reporter._document.text import excerpt_length
from reporter._messages import Span, Style, Text, listed, msg, sentences, shortened
from reporter._tasks.tagging.score.entities import Entities
from reporter._tasks.tagging.score.evaluation import TOKENS, TaggingEvaluation
from reporter._tasks.tagging.score.schemes import well_formed
from reporter._tasks.tagging.score.words import separators

# Translators: follows an entity’s type where its tags break the scheme.
_ILL_FORMED = msg("{type}, ill-formed")
_MOST_LISTED = 12
_LEAD_IN = 100  # characters before the first error, where a sentence is cut


class Mark(NamedTuple):
    start: int
    end: int
    type: Text
    style: Style


def true_marks(evaluation: TaggingEvaluation, row: int, found: Bools) -> list[Mark]:
    return _marks(evaluation, evaluation.outcomes.true, row, found, "missing")


def predicted_marks(evaluation: TaggingEvaluation, row: int) -> list[Mark]:
    return _marks(evaluation, evaluation.outcomes.predicted, row, evaluation.outcomes.confirmed, "extra")


def _marks(evaluation: TaggingEvaluation, side: Entities, row: int, right: Bools, style: Style) -> list[Mark]:
    within = side.in_row(row)
    own = side[within]
    types = [shortened(str(evaluation.names[code]), 24) for code in own.codes]
    names: list[Text] = [
        name if is_valid else _ILL_FORMED.given(type=name)
        for name, is_valid in zip(types, well_formed(own, evaluation.settings.scheme), strict=True)
    ]
    return [
        Mark(int(start), int(end), name, "matched" if is_right else style)
        for start, end, name, is_right in zip(own.starts, own.ends, names, right[within], strict=True)
    ]


def positions(marks: Sequence[Mark], *, styled: bool = True) -> Text:
    """The entities of a sentence whose tokens are not known, as slices."""
    names = [(mark.type, f" {mark.start}:{mark.end}") for mark in marks[:_MOST_LISTED]]
    spans = [Span(name, mark.style) if styled else name for name, mark in zip(names, marks, strict=False)]
    return listed(spans, _MOST_LISTED, len(marks)) or remark(msg("no entities"))


def marked_lines(evaluation: TaggingEvaluation, row: int, sides: Sequence[Sequence[Mark]]) -> list[Text]:
    """The same stretch of the sentence for each side: all of it or, if it is long, around the first error."""
    tokens = evaluation.cell(TOKENS, row)
    gap = separators(pa.array([tokens], pa.large_list(pa.large_string())))[0].as_py()
    text, offsets = gap.join(tokens), offsets_of(np.array([len(token) + len(gap) for token in tokens]))
    errors = [offsets[mark.start] for marks in sides for mark in marks if mark.style != "matched"]
    earliest = min(min(errors, default=0) - _LEAD_IN, len(text) - excerpt_length())
    low = int(offsets[np.searchsorted(offsets, earliest)])
    shown = range(low, min(low + excerpt_length(), len(text)))
    return [
        _marked(
            text,
            shown,
            [each._replace(start=offsets[each.start], end=offsets[each.end] - len(gap)) for each in marks],
        )
        for marks in sides
    ]


def _marked(text: str, shown: range, marks: Sequence[Mark]) -> Text:
    """Here the marks count characters. An entity inside another follows the sentence."""
    parts: list[Text] = [Span("… ", "muted")] if shown.start else []
    nested: list[Text] = []
    done = shown.start
    for mark in sorted(marks, key=lambda mark: (mark.start, -mark.end)):
        start, end = max(mark.start, shown.start), min(mark.end, shown.stop)
        if start >= end:
            continue
        label = Span(mark.type, "superscript")
        if start < done:
            nested.append((Span(shortened(text[start:end], 60), mark.style), label))
        else:
            parts += [text[done:start], Span(text[start:end], mark.style), label]
            done = end
    parts += [text[done : shown.stop], Span(" …", "muted") if shown.stop < len(text) else ""]
    line = tuple(filter(None, parts)) or remark(msg("empty"))
    return sentences(
        line, msg("Overlapping: {entities}", entities=listed(nested, _MOST_LISTED)) if nested else ""
    )
