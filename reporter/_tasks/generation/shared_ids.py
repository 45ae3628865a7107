"""References saved a row each, under the id of their segment, as COCO and E2E have them."""

from dataclasses import replace

import numpy as np

from reporter._core.arrays import list_column, to_numpy, unnested
from reporter._messages import msg
from reporter._readers.cells.ids import identifiers
from reporter._readers.cells.segments import segment_lists
from reporter._readers.cells.written_lists import with_lists_parsed
from reporter._readers.join.pairing import Pair
from reporter._readers.join.texts import expected_texts
from reporter._readers.names import GENERATED, ID, REFERENCE
from reporter._readers.options import FileOptions
from reporter._readers.roles.id_columns import id_columns
from reporter._readers.table import Table


def with_row_per_id(truth: Table, predictions: Table, options: FileOptions) -> Table:
    """Gather the references of each id into a list. Other columns keep the value of the id's first row."""
    # One row is too few to find ids by their content, so these are ids by name or by flag.
    head = truth.take(np.arange(1))
    found, theirs = id_columns(head, predictions.take(np.arange(1)), options, ID)
    if found is None or (theirs is None and len(predictions) == len(truth)):
        return truth
    ids = truth.columns[head.columns.index(found)]
    encoded = identifiers(ids).dictionary_encode()
    if len(encoded.dictionary) == len(truth):
        return truth
    references = expected_texts(Pair(truth, predictions, options, ID, ids, None), REFERENCE, GENERATED)
    if not all(column in truth.columns for column in references):  # a field of nested records
        return truth
    codes = to_numpy(encoded.indices)
    order, merged = np.argsort(codes, kind="stable"), truth.take(np.unique(codes, return_index=True)[1])
    columns = list(merged.columns)
    for column in references:
        texts, lengths = unnested(segment_lists([with_lists_parsed(column)]).take(order))
        lists = list_column(texts, np.bincount(codes[order], lengths).astype(np.int64))
        place = truth.columns.index(column)
        columns[place] = columns[place].holding(lists)
    truth.log.assume(
        msg("Rows of {file} that share an id were read as references of one segment.", file=truth.name),
        msg("The ids are in column {column}.", column=ids.title),
    )
    return replace(merged, columns=tuple(columns))
