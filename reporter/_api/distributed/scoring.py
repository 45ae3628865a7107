"""Score each piece on a worker, and stack the compact results on the client. The same for every task."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter._api.distributed.annotations import positions_of
from reporter._api.distributed.notes import merged
from reporter._api.distributed.pieces import Piece
from reporter._api.distributed.routing import Partitioned
from reporter._api.distributed.tasks import gathered, task
from reporter._core.arrays import Bools, Ints, contiguous, offsets_of
from reporter._core.context import Context
from reporter._core.errors import InputError
from reporter._core.evaluation import ID, POSITION, Evaluation
from reporter._core.findings import Observation
from reporter._core.joining import stacked
from reporter._core.wording import quoted
from reporter._readers.cells.values import first_true, is_number
from reporter._readers.log import Log
from reporter._readers.table import Table
from reporter._tasks.classification.score.evaluation import ClassificationEvaluation
from reporter._tasks.ranking.score.evaluation import RankingEvaluation

# In all, however many pieces there are.
WORST_KEPT = 200
SPREAD_KEPT = 100

Tables = Mapping[str, Table]
Scorer = Callable[[Tables], Evaluation[Any]]


@dataclass(frozen=True)
class Scored:
    """All that a worker sends back for a piece."""

    kind: type[Evaluation[Any]]
    settings: Any
    packed: bytes  # Arrow's stream format, which unlike pickle leaves out what was sliced away
    notes: tuple[Observation, ...]
    rows: int  # of input, some of which may have been ignored
    name: str
    has_predictions: bool = True

    @classmethod
    def of(
        cls, evaluation: Evaluation[Any], log: Log, quota: tuple[int, int], rows: int, name: str
    ) -> "Scored":
        """`quota` is how many of its worst items, and how many others, keep their text."""
        items = evaluation.without_texts(_examples(evaluation, *quota)).items
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, items.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as out:
            out.write_table(items.combine_chunks())
        notes = (*log.notes, *evaluation.context.notes)
        return cls(type(evaluation), evaluation.settings, sink.getvalue().to_pybytes(), notes, rows, name)

    def unpacked(self) -> Evaluation[Any]:
        return self.kind(self.settings, pa.ipc.open_stream(self.packed).read_all())


def scored(data: Partitioned, score: Scorer) -> tuple[Evaluation[Any], int]:
    """The whole evaluation, and how many rows of input it had."""
    parts = scored_pieces(data, score)
    return joined(parts), sum(part.rows for part in parts)


def scored_pieces(data: Partitioned, score: Scorer) -> list[Scored]:
    count = len(data.pieces)
    tasks = [
        task(partial(_score, score, _quota(number, count)), piece) for number, piece in enumerate(data.pieces)
    ]
    parts = [part for part in gathered(tasks, "Scoring") if part is not None]
    if not parts:
        raise data.empty()
    return parts


def joined(parts: Sequence[Scored], *, ids_optional: bool = False) -> Evaluation[Any]:
    """With `ids_optional`, ids that are not in every piece, or that repeat, are left out."""
    evaluations = [part.unpacked() for part in parts]
    for part in parts:
        if part.settings != parts[0].settings:
            raise InputError(
                f"{part.name} and {parts[0].name} could not be read in the same way. Name the columns of the "
                "predictions and the scores (--pred-col, --score-col), and give each one type in all parts."
            )
    sizes = [len(each) for each in evaluations]
    if any(POSITION in each.items.column_names for each in evaluations):
        starts = offsets_of(np.array([part.rows for part in parts]))
        evaluations = [
            each.with_columns({POSITION: start + positions_of(each)})
            for each, start in zip(evaluations, starts, strict=False)
        ]
    whole = stacked(_with_shared_types(evaluations))
    if whole.has_ids:
        ids = contiguous(whole.items[ID])
        if not ids_optional:
            _refuse_duplicates(ids, parts, sizes, whole.unit)
        elif pc.count_distinct(ids).as_py() < len(ids):
            whole = replace(whole, items=whole.items.drop_columns([ID]))
    notes = merged([part.notes for part in parts], sizes, sum(part.has_predictions for part in parts))
    return replace(whole, items=whole.items.combine_chunks(), context=Context(notes=tuple(notes)))


def named(whole: Evaluation[Any], log: Log, name: str | None, preset: str | None) -> Evaluation[Any]:
    if whole.has_ids and POSITION in whole.items.column_names:
        whole = replace(whole, items=whole.items.drop_columns([POSITION]))
    context = log.context(name, preset)
    later = tuple(note for note in whole.context.notes if note not in context.notes)
    return replace(whole, context=Context(notes=later)).in_context(context)


def _score(score: Scorer, quota: tuple[int, int], piece: Piece | None) -> Scored | None:
    if piece is None:
        return None
    log = Log()
    try:
        evaluation = score(piece.opened(log))
    except InputError as problem:
        names = piece.name.split(" to ")
        located = any(name in str(problem) for name in names) or ", partition " in str(problem)
        raise problem if located else InputError(f"{problem} (Found in {piece.name}.)") from None
    return Scored.of(evaluation, log, quota, len(piece), piece.name or piece.first.name)


def _quota(number: int, count: int) -> tuple[int, int]:
    """One piece's share of the texts that are kept. With very many pieces, most get none."""
    worst, spread = (
        (number + 1) * total // count - number * total // count for total in (WORST_KEPT, SPREAD_KEPT)
    )
    return worst, spread


def _examples(evaluation: Evaluation[Any], worst: int, spread: int) -> Bools:
    keep = np.zeros(len(evaluation), dtype=bool)
    if len(evaluation):
        keep[_worst_first(evaluation)[:worst]] = True
        keep[(2 * np.arange(spread) + 1) * len(keep) // max(2 * spread, 1)] = True
    return keep


def _worst_first(evaluation: Evaluation[Any]) -> Ints:
    if isinstance(evaluation, ClassificationEvaluation):
        return evaluation.mistakes
    if isinstance(evaluation, RankingEvaluation):
        return evaluation.worst_first
    return np.argsort(evaluation.item_quality()[1], kind="stable")


def _with_shared_types(evaluations: list[Evaluation[Any]]) -> list[Evaluation[Any]]:
    """Ids and metadata get their type from their values, which differ from piece to piece."""
    for name in dict.fromkeys(name for each in evaluations for name in each.items.column_names):
        columns = [each.items[name] for each in evaluations if name in each.items.column_names]
        if len({column.type for column in columns}) == 1:
            continue
        kinds = {column.type for column in columns if column.null_count < len(column)}
        mixed = pa.float64() if kinds and all(map(is_number, kinds)) else pa.large_string()
        kind = kinds.pop() if len(kinds) == 1 else mixed
        evaluations = [
            each.with_columns({name: each.items[name].cast(kind, safe=False)})
            if name in each.items.column_names
            else each
            for each in evaluations
        ]
    return evaluations


def _refuse_duplicates(ids: pa.Array, parts: Sequence[Scored], sizes: Sequence[int], unit: str) -> None:
    codes = np.asarray(ids.dictionary_encode().indices)
    repeat = first_true(codes != np.arange(len(codes)))
    if repeat is not None:
        first, second = np.searchsorted(np.cumsum(sizes), [codes[repeat], repeat], side="right")
        raise InputError(
            f"{parts[second].name}: duplicate id {quoted(ids[repeat].as_py())}, first seen in "
            f"{parts[first].name} ({len(codes) - int(codes.max()) - 1:,} repeated in all). Give each {unit} "
            "its own id."
        )
