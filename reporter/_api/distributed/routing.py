"""An input as pieces, and the moves that bring together the rows that belong together."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import methodcaller
from typing import Any, Self

import numpy as np

from reporter._api.distributed.pieces import Piece, stacked
from reporter._api.distributed.tasks import applied, gathered, task
from reporter._core.arrays import Ints, offsets_of
from reporter._core.errors import InputError
from reporter._readers.log import Log
from reporter._readers.table import Table

LOCAL_ROWS = 100_000  # in a piece of an input that the client holds
_HEAD_ROWS = 200

Rows = range | Ints
Selector = Callable[[Piece], Mapping[int, Rows]]  # a piece's rows for each target


@dataclass(frozen=True)
class Partitioned:
    name: str
    pieces: Sequence[Any]  # a Piece that the client holds, or tasks that each give a Piece or None
    lengths: Sequence[int] | None = None

    @classmethod
    def local(cls, role: str, table: Table) -> Self:
        return cls(table.name, [Piece({role: table})], [len(table)])

    @property
    def is_local(self) -> bool:
        return isinstance(self.pieces[0], Piece)

    @property
    def width(self) -> int:
        """How many pieces suit it."""
        return -(-len(self) // LOCAL_ROWS) if self.is_local else len(self.pieces)

    def __len__(self) -> int:
        assert self.lengths is not None
        return sum(self.lengths)

    def each(self, function: Callable[[Piece], Any]) -> list[Any]:
        """Tasks for what the function makes of each piece; None for one without rows."""
        return [applied(partial(_unless_empty, function), piece) for piece in self.pieces]

    def surveyed(self, function: Callable[[Piece], Any]) -> tuple[Self, list[Any]]:
        """One pass, which also counts the rows."""
        found = gathered(self.each(partial(_with_length, function)), "Reading")
        if not any(found):
            raise self.empty()
        counted = replace(self, lengths=[0 if each is None else each[0] for each in found])
        return counted, [None if each is None else each[1] for each in found]

    def head(self, log: Log) -> dict[str, Table]:
        """The first few rows, from which the columns' roles are settled once."""
        for head in self.each(_head):
            if (piece := gathered([head], "Reading")[0]) is not None:
                return dict(piece.opened(log))
        raise self.empty()

    def empty(self) -> InputError:
        return InputError(f"{self.name} is empty. Pass at least one item.")


def measured(*inputs: Partitioned) -> list[Partitioned]:
    """With their lengths, from one pass, since inputs often share their upstream work."""
    unknown = [piece for each in inputs if each.lengths is None for piece in each.each(len)]
    found = iter(gathered(unknown, "Counting rows"))
    return [
        each if each.lengths is not None else replace(each, lengths=[next(found) or 0 for _ in each.pieces])
        for each in inputs
    ]


def spread(data: Partitioned) -> Partitioned:
    """An input that the client holds, in pieces for the workers."""
    if not data.is_local:
        return data
    return recut(data, np.diff([*range(0, len(data), LOCAL_ROWS), len(data)]).tolist())


def recut(data: Partitioned, lengths: Sequence[int]) -> Partitioned:
    """The same rows in the same order, in pieces of other lengths."""
    assert data.lengths is not None
    if list(lengths) == list(data.lengths) and not data.is_local:
        return data
    old, new = offsets_of(np.array(data.lengths)).tolist(), offsets_of(np.array(lengths)).tolist()
    plans = []
    for start, length in zip(old, data.lengths, strict=False):
        first, last = np.searchsorted(new, [start, start + length - 1], side="right") - 1
        spans = {
            target: range(max(new[target] - start, 0), min(new[target + 1] - start, length))
            for target in range(first, min(last + 1, len(lengths)))
        }
        plans.append({target: rows for target, rows in spans.items() if rows})
    return replace(_planned(data, plans, len(lengths)), lengths=lengths)


def fetched(data: Partitioned, rows: Ints, lengths: Sequence[int]) -> Partitioned:
    """Pieces that hold the wanted `rows` of the whole, so many each, in any order. Row -1 is skipped."""
    targets = np.full(len(data) + 1, -1, dtype=np.int32)
    targets[rows] = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    return sent(data, targets[:-1], len(lengths))


def sent(data: Partitioned, targets: Ints, count: int) -> Partitioned:
    """`count` pieces, given the target of each row of the whole."""
    assert data.lengths is not None
    return _planned(
        data, [by_target(part) for part in np.split(targets, np.cumsum(data.lengths))[:-1]], count
    )


def by_target(targets: Ints) -> dict[int, Rows]:
    """The rows that go to each target, in order. Target -1 is nowhere."""
    order = np.argsort(targets, kind="stable").astype(np.min_scalar_type(len(targets)))
    found, starts = np.unique(targets[order], return_index=True)
    return {
        int(target): range(rows[0], int(rows[-1]) + 1) if rows[-1] - rows[0] == len(rows) - 1 else rows
        for target, rows in zip(found, np.split(order, starts[1:]), strict=False)
        if target >= 0
    }


def routed(data: Partitioned, routes: Sequence[tuple[Sequence[int], Selector]], count: int) -> Partitioned:
    """`count` new pieces. Each old one has a route: its targets, and what picks their rows.

    Only pieces that share rows are linked, so inputs that are nearly in step stream through the workers.
    """
    assert data.lengths is not None
    fragments = defaultdict(list)
    for piece, length, (targets, selector) in zip(data.pieces, data.lengths, routes, strict=True):
        split = applied(partial(_split, data.name, length, selector), piece) if len(targets) else None
        for target in targets:
            fragments[target].append(applied(methodcaller("get", target), split))
    return Partitioned(data.name, [task(stacked, *fragments[target]) for target in range(count)])


def changed(name: str) -> InputError:
    return InputError(
        f"{name} gave other rows when it was read again. Call persist() on a collection that is random or "
        "shuffled, and do not write to files while they are evaluated."
    )


def _planned(data: Partitioned, plans: Sequence[Mapping[int, Rows]], count: int) -> Partitioned:
    return routed(data, [(list(plan), partial(_fixed, plan)) for plan in plans], count)


def _fixed(plan: Mapping[int, Rows], _: Piece) -> Mapping[int, Rows]:
    return plan


def _split(name: str, length: int, selector: Selector, piece: Piece | None) -> dict[int, Piece]:
    if piece is None or len(piece) != length:
        raise changed(name)
    return {
        target: piece
        if len(rows) == length
        else piece.take(np.arange(rows.start, rows.stop) if isinstance(rows, range) else rows)
        for target, rows in selector(piece).items()
    }


def _unless_empty(function: Callable[[Piece], Any], piece: Piece | None) -> Any:
    return None if piece is None else function(piece)


def _with_length(function: Callable[[Piece], Any], piece: Piece) -> tuple[int, Any]:
    return len(piece), function(piece)


def _head(piece: Piece) -> Piece:
    return piece.take(np.arange(min(len(piece), _HEAD_ROWS)))
