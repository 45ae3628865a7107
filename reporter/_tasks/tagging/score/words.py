"""Tokens put back together as text."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter._core.arrays import contiguous, list_column, offsets_of, places, to_numpy, unnested
from reporter._tasks.tagging.score.entities import Entities


def separators(tokens: pa.Array) -> pa.Array:
    """By sentence: nothing where its tokens are the characters of a text, as in Chinese; else a space."""
    joined = pc.binary_join(tokens, pa.scalar("", pa.large_string()))
    characters = pc.equal(pc.utf8_length(joined), pc.list_value_length(tokens))
    unspaced = pc.and_(characters, pc.match_substring_regex(joined, r"[^!-~]"))
    return pc.if_else(unspaced, "", " ").cast(pa.large_string())


def sentence_texts(tokens: pa.Array) -> pa.Array:
    return pc.binary_join(tokens, separators(tokens))


def entity_texts(tokens: pa.ChunkedArray, entities: Entities) -> pa.Array:
    """Null where the sentence has no tokens."""
    rows, inverse = np.unique(entities.rows, return_inverse=True)
    sentences = contiguous(tokens.take(rows))
    words, lengths = unnested(sentences)
    sizes = (entities.ends - entities.starts) * to_numpy(sentences.is_valid())[inverse]
    firsts = offsets_of(lengths)[inverse] + entities.starts
    spans = list_column(words.take(np.repeat(firsts, sizes) + places(sizes)), sizes)
    return pc.binary_join(spans, separators(sentences).take(inverse))
