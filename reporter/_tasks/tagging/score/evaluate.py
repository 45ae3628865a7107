"""From both sides' tags or spans to a tagging result."""

from dataclasses import dataclass, replace
from operator import add

import numpy as np
import pandas as pd
import pyarrow as pa

from reporter._core.arrays import Ints, offsets_of
from reporter._core.context import Annotations
from reporter._tasks.tagging.score.entities import Entities
from reporter._tasks.tagging.score.evaluation import (
    LENGTH,
    PREDICTION,
    RIGHT_TOKENS,
    TOKENS,
    TRUTH,
    TaggingEvaluation,
    TaggingSettings,
    recoded,
)
from reporter._tasks.tagging.score.words import sentence_texts


@dataclass(frozen=True)
class Side:
    """The truth or the predictions."""

    types: tuple[str, ...]  # what the entities' codes index
    entities: Entities
    lengths: Ints | None = None  # tags per sentence; None for spans
    tags: pa.DictionaryArray | None = None  # end to end, with one spelling for each prefix


@dataclass(frozen=True)
class TaggingInput:
    truth: Side
    prediction: Side
    lengths: Ints  # tokens per sentence; 0 where only spans are known
    tokens: pa.Array | None
    annotations: Annotations


@dataclass(frozen=True)
class TaggingProfile:
    types: frozenset[str]
    scheme_counts: tuple[int, ...]

    def __add__(self, other: "TaggingProfile") -> "TaggingProfile":
        counts = tuple(map(add, self.scheme_counts, other.scheme_counts))
        return TaggingProfile(self.types | other.types, counts)


def evaluate(data: TaggingInput, settings: TaggingSettings) -> TaggingEvaluation:
    true, predicted = (
        recoded(side.entities, side.types, settings.types) for side in (data.truth, data.prediction)
    )
    if data.truth.tags is not None and data.prediction.tags is not None:
        wrong = _differing_tags(data.truth.tags, data.prediction.tags)
    else:
        wrong = np.flatnonzero(_token_labels(true, data.lengths) != _token_labels(predicted, data.lengths))
    columns = {
        TRUTH: true.column(len(data.lengths)),
        PREDICTION: predicted.column(len(data.lengths)),
        LENGTH: data.lengths.astype(np.int32),
        RIGHT_TOKENS: (data.lengths - np.diff(np.searchsorted(wrong, offsets_of(data.lengths)))).astype(
            np.int32
        ),
    }
    annotations = data.annotations
    if data.tokens is not None:
        columns[TOKENS] = data.tokens
        if annotations.texts is None:
            annotations = replace(annotations, texts=sentence_texts(data.tokens))
    return TaggingEvaluation(settings, pa.table(columns)).annotated(annotations)


def _differing_tags(truth: pa.DictionaryArray, prediction: pa.DictionaryArray) -> Ints:
    codes = pd.factorize(np.array([*truth.dictionary.to_pylist(), *prediction.dictionary.to_pylist()]))[0]
    true, given = np.split(codes.astype(np.int32), [len(truth.dictionary)])
    return np.flatnonzero(true[truth.indices.to_numpy()] != given[prediction.indices.to_numpy()])


def _token_labels(entities: Entities, lengths: Ints) -> Ints:
    """A number per token that stands for its BIO tag or, where entities overlap, for the set of its tags."""
    entities = entities[lengths[entities.rows] > 0]
    origins = offsets_of(lengths)[entities.rows]
    begin, inside = (pd.util.hash_array(2 * entities.codes.astype(np.int64) + part) for part in (1, 2))
    steps = np.zeros(lengths.sum() + 1, dtype=np.uint64)
    np.add.at(steps, origins + entities.starts, begin)
    np.add.at(steps, origins + entities.starts + 1, inside - begin)
    np.subtract.at(steps, origins + entities.ends, inside)
    return np.cumsum(steps[:-1])
