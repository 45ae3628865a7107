"""An input as pieces of known lengths, and the moves that bring together the rows that belong together."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from reporter._core.arrays import Ints, offsets_of
from reporter._core.errors import InputError
from reporter._engine.dask.graph import applied, task
from reporter._engine.dask.pieces import Piece, concat_pieces

Rows = range | Ints
Selector = Callable[[Piece], Mapping[int, Rows]]  # a piece's rows for each target


@dataclass(frozen=True)
class Partitioned:
    name: str
    pieces: Sequence[Any]  # each is a Piece that the client holds, or a task that gives one
    lengths: Sequence[int]

    def __len__(self) -> int:
        return sum(self.lengths)


def recut(data: Partitioned, lengths: Sequence[int]) -> Sequence[Any]:
    """The same rows in the same order, in pieces of other lengths."""
    if list(lengths) == list(data.lengths):
        return data.pieces
    old, new = offsets_of(np.array(data.lengths)).tolist(), offsets_of(np.array(lengths)).tolist()
    plans = []
    for start, length in zip(old, data.lengths, strict=False):
        first, last = np.searchsorted(new, [start, start + length - 1], side="right") - 1
        spans = {
            target: range(max(new[target] - start, 0), min(new[target + 1] - start, length))
            for target in range(first, min(last + 1, len(lengths)))
        }
        plans.append({target: rows for target, rows in spans.items() if rows})
    return _planned(data, plans, len(lengths))


def sent(data: Partitioned, targets: Ints, count: int) -> Sequence[Any]:
    """`count` pieces, given the target of each row of the whole."""
    by_piece = np.split(targets, np.cumsum(data.lengths))[:-1]
    return _planned(data, [by_target(each) for each in by_piece], count)


def by_target(targets: Ints) -> dict[int, Rows]:
    """The rows that go to each target, in order. Target -1 is nowhere."""
    order = np.argsort(targets, kind="stable").astype(np.min_scalar_type(len(targets)))
    found, starts = np.unique(targets[order], return_index=True)
    return {
        int(target): range(rows[0], int(rows[-1]) + 1) if rows[-1] - rows[0] == len(rows) - 1 else rows
        for target, rows in zip(found, np.split(order, starts[1:]), strict=False)
        if target >= 0
    }


def routed(data: Partitioned, routes: Sequence[tuple[Sequence[int], Selector]], count: int) -> Sequence[Any]:
    """`count` new pieces. Each old one has a route: its targets, and what picks their rows.

    Only pieces that share rows are linked, so inputs that are nearly in step stream through the workers.
    """
    fragments = defaultdict(list)
    for piece, length, (targets, selector) in zip(data.pieces, data.lengths, routes, strict=True):
        split = applied(partial(_split, data.name, length, selector), piece) if len(targets) else None
        for target in targets:
            fragments[target].append(applied(itemgetter(target), split))
    return [task(concat_pieces, *fragments[target]) for target in range(count)]


def zipped(combine: Callable[..., Piece], *sides: Sequence[Any]) -> list[Any]:
    return [task(combine, *pieces) for pieces in zip(*sides, strict=True)]


def changed(name: str) -> InputError:
    return InputError(
        f"{name} gave other rows when it was read again. Call persist() on a collection that is random or "
        "shuffled, and do not write to files while they are evaluated."
    )


def _planned(data: Partitioned, plans: Sequence[Mapping[int, Rows]], count: int) -> Sequence[Any]:
    return routed(data, [(list(plan), partial(_fixed, plan)) for plan in plans], count)


def _fixed(plan: Mapping[int, Rows], _: Piece) -> Mapping[int, Rows]:
    return plan


def _split(name: str, length: int, selector: Selector, piece: Piece) -> Mapping[int, Piece]:
    if len(piece) != length:
        raise changed(name)
    return {
        target: piece
        if len(rows) == length
        else piece.take(np.arange(rows.start, rows.stop) if isinstance(rows, range) else rows)
        for target, rows in selector(piece).items()
    }
