"""A list of tags for each sentence."""

import re

import numpy as np
import pyarrow as pa

from reporter._core.arrays import Ints, offsets_of, to_numpy
from reporter._core.errors import InputError
from reporter._messages import quoted
from reporter._readers.cells.values import PADDING, first_true
from reporter._readers.column import Column
from reporter._readers.layouts.conll import TAG
from reporter._tasks.tagging.score.evaluate import Side
from reporter._tasks.tagging.score.schemes import OUTSIDE, PREFIXES, entities_of

_UNTYPED = "_"  # seqeval's name for the type of B, M, E and S alone, as in word segmentation


def tag_side(column: Column, values: pa.Array, lengths: Ints) -> Side:
    """`values` are the tags of all sentences, end to end."""
    if (missing := first_true(values.is_null())) is not None:
        raise column.error(_row_of(missing, lengths), "a tag is missing. Tag tokens outside entities as O.")
    encoded = values.cast(pa.large_string()).dictionary_encode()
    indices = to_numpy(encoded.indices)
    prefixes, types = [], []
    for number, tag in enumerate(encoded.dictionary.to_pylist()):
        match = TAG.fullmatch(tag.strip(PADDING))
        if match is None:
            raise _not_a_tag(column, _row_of(int(np.argmax(indices == number)), lengths), tag)
        prefixes.append(PREFIXES[match[0][0]])
        types.append("" if prefixes[-1] == OUTSIDE else match[1] or _UNTYPED)
    code = {name: number for number, name in enumerate(dict.fromkeys(filter(None, types)))}
    codes = np.array([code.get(name, 0) for name in types], dtype=np.int32)
    entities = entities_of(np.array(prefixes, dtype=np.int8)[indices], codes[indices], lengths)
    spelled = pa.array([f"{prefix}{name}" for prefix, name in zip(prefixes, types, strict=True)], pa.string())
    return Side(
        tuple(code), entities, lengths, pa.DictionaryArray.from_arrays(encoded.indices, spelled, safe=False)
    )


def _row_of(token: int, lengths: Ints) -> int:
    return int(np.searchsorted(offsets_of(lengths), token, side="right")) - 1


def _not_a_tag(column: Column, row: int, tag: str) -> InputError:
    if re.fullmatch(r"-?[\d.]+", tag):
        remedy = "Replace label numbers by their names, and leave out the tokens labelled -100."
    else:
        remedy = (
            "Leave out special tokens and padding. Tags without a prefix, such as parts of speech, belong in "
            "classification, with one token per item."
        )
    return column.error(
        row, f"the sentence has {quoted(tag)}, which is no tag like O, B-PER or I-PER. {remedy}"
    )
