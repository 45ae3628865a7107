"""Checks on a column of scores that was chosen by its name while other numbers stand beside it."""

from collections.abc import Callable, Collection

import numpy as np
import pyarrow as pa

from reporter._core.arrays import Floats
from reporter._messages import listed, msg
from reporter._readers.cells.ids import pair_ids, rows_of
from reporter._readers.cells.matrices import holds_fractions
from reporter._readers.cells.numbers import looks_numeric, numbers
from reporter._readers.column import Column
from reporter._readers.names import ID
from reporter._readers.roles.copies import refuse_copy
from reporter._readers.table import Table
from reporter._tasks.ranking.read import roles
from reporter._tasks.ranking.score.inputs import Listing


def check_score_column(table: Table, taken: Collection[Column | None], grades: Callable[[], Floats]) -> None:
    """Refuse scores that equal the truth in every row, and warn of 0/1 scores beside fractions.

    `taken` are the columns of keys and labels. `grades` gives the truth for each row of `table`.
    """
    scores = next(iter(table.matches(roles.SCORE, taken)), None)
    if scores is None:
        return
    others = list(filter(looks_numeric, table.others([scores, *taken, *table.matches(ID)])))
    if not others:
        return
    values = numbers(scores, infinite=True)
    if np.any(values != np.trunc(values)):
        return
    if values.any() and np.array_equal(values, grades()):
        remedy = (
            "Name the system’s column with --score-col."
            if scores.in_file
            else "Keep only the system’s, as score."
        )
        refuse_copy(scores, table, remedy)
    finer = [column.title for column in others if holds_fractions(column)]
    if finer and np.isin(values, (0, 1)).all():
        table.log.assume(
            msg("{column} gave the order, but holds only 0 and 1.", column=scores.name),
            msg(
                "The rule for ties decides the rest. To rank by {first_others} instead, pass --score-col.",
                first_others=listed(finer),
            ),
            "warning",
            of_all_rows=True,
        )


def grades_along(run: Listing, qrels: Listing) -> Floats:
    """The grade of each row of a run; 0 if it has none."""
    rows = rows_of(_pairs(run), _pairs(qrels))
    return np.where(rows >= 0, qrels.values[rows], 0.0)


def _pairs(listing: Listing) -> pa.Array:
    return pair_ids(listing.queries.take(listing.owners), listing.documents)
