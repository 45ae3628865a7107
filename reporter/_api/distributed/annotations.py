"""Texts and metadata that the client holds all along, added once the pieces are stacked."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from reporter._core.arrays import Ints, contiguous
from reporter._core.context import Annotations
from reporter._core.evaluation import ID, POSITION, Evaluation
from reporter._readers import names
from reporter._readers.column import Column
from reporter._readers.join.annotations import annotations_of
from reporter._readers.join.file_annotations import side_annotations
from reporter._readers.log import Log
from reporter._readers.options import FileOptions

Whole = TypeVar("Whole", bound=Evaluation[Any])


def annotated(whole: Whole, given: Annotations) -> Whole:
    """A text is of no use for an item whose other texts are gone."""
    added = whole.annotated(given)
    return added.without_texts(whole.text_kept) if whole.text_columns and given.texts is not None else added


def keyed_by_id(whole: Evaluation[Any], keyed: Mapping[str, Any], log: Log) -> Annotations:
    """From dicts of texts and metadata."""
    if not keyed:
        return Annotations()
    ids = contiguous(whole.items[ID]) if whole.has_ids else None
    return annotations_of(Column(pa.nulls(len(whole)), "the truth", log), ids=ids, **keyed)


def from_side_files(
    whole: Evaluation[Any], rows: int, options: FileOptions, log: Log, role: names.Role = names.ID
) -> Annotations:
    """From --texts and --metadata, which also have a row for each ignored item."""
    if options.texts is None and options.metadata is None:
        return Annotations()
    positions = positions_of(whole)
    ids = None
    if whole.has_ids:
        # An ignored row borrows the first id, so that it neither counts as missing nor shifts the others.
        lenders = np.zeros(rows, dtype=np.int64)
        lenders[positions] = np.arange(len(whole))
        ids = contiguous(whole.items[ID]).take(lenders)
    return side_annotations(options, log, rows, ids, role).take(positions)


def positions_of(evaluation: Evaluation[Any]) -> Ints:
    numbered = POSITION in evaluation.items.column_names
    return evaluation.column(POSITION) if numbered else np.arange(len(evaluation))
