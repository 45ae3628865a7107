"""Tell ranks and distances, where the lowest is best, from scores."""

import numpy as np

from reporter._core.arrays import Floats, Ints, offsets_of, places
from reporter._messages import msg
from reporter._readers.column import Column
from reporter._readers.log import Log
from reporter._tasks.ranking.score.inputs import Listing

_CONVINCING_STEPS = 10


def holds_ranks(column: Column, values: Floats, queries: Ints) -> bool:
    """Whether a column that no usual header or flag explains holds ranks. An uncertain reading is noted."""
    position = str(column.position or 1)
    as_score = msg("{column} was read as a score.", column=column.name)
    if not counts_up(values, queries):
        if column.header is not None:
            column.log.assume(
                as_score, msg("If the lowest is best, pass --rank-col {position}.", position=position)
            )
        return False
    steps = np.diff(values)[queries[1:] == queries[:-1]]
    if len(steps) > 1 and np.all(steps < 0):
        column.log.assume(
            as_score,
            msg(
                "It counts down in every query. If it is a rank, pass --rank-col {position}.",
                position=position,
            ),
            "warning",
            of_all_rows=True,
        )
        return False
    column.log.assume(
        msg("{column} was read as a rank.", column=column.name),
        msg(
            "It counts up from {first_rank} in every query, so the lowest comes first. If it is a score, "
            "pass --score-col {position}.",
            first_rank=int(values.min()),
            position=position,
        ),
        of_all_rows=True,
        error_if_partial=f"{column.name} counts up like a rank for some queries only. Name it with "
        "--score-col or --rank-col or, in a frame, call it “score” or “rank”.",
    )
    return True


def counts_up(values: Floats, queries: Ints) -> bool:
    """Whether each query holds 0, 1, 2, ... or 1, 2, 3, ..., in any order."""
    lengths = np.bincount(queries)
    if values.min() < 0 or values.max() > lengths.max() or np.any(values != np.trunc(values)):
        return False
    base = int(lengths.max()) + 1
    ascending = np.sort(queries.astype(np.int64) * base + values.astype(np.int64)) % base
    firsts = ascending[offsets_of(lengths)[:-1]]
    return bool(firsts.max() <= 1 and np.array_equal(ascending, np.repeat(firsts, lengths) + places(lengths)))


def only_rises(values: Floats, queries: Ints) -> bool:
    """Whether the values never fall within a query, and rise too often for that to be chance."""
    for rows in (slice(1000), slice(None)):  # the first rows nearly always settle it
        together = queries[rows][1:] == queries[rows][:-1]
        if np.any(together & (values[rows][1:] < values[rows][:-1])):
            return False
    return int(np.sum(together & (values[1:] > values[:-1]))) >= _CONVINCING_STEPS


def note_ascending(run: Listing, name: str, log: Log) -> None:
    """Runs are usually written best first, so scores that only ever rise are likely to be distances."""
    if only_rises(run.values, run.owners):
        log.assume(
            msg("{source} lists every query’s documents from the lowest score to the highest.", source=name),
            msg(
                "The highest was ranked first. If these are distances or ranks, name their column "
                "with --rank-col."
            ),
            "warning",
            of_all_rows=True,
        )
