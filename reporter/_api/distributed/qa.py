"""Question answering on Dask."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from operator import add
from typing import Any

from reporter._api.distributed import scoring
from reporter._api.distributed.annotations import annotated, from_side_files, keyed_by_id
from reporter._api.distributed.arguments import (
    aligned,
    inputs_of,
    metadata_in,
    only_column,
    partitioned,
    split_keyed,
    with_rows_paired,
)
from reporter._api.distributed.pairing import PREDICTIONS, TRUTH, Pairing, paired, paired_files
from reporter._api.distributed.pieces import Piece
from reporter._api.distributed.routing import Partitioned
from reporter._api.distributed.scoring import Tables
from reporter._api.results import QAResult
from reporter._core.context import Annotations
from reporter._core.errors import InputError
from reporter._core.evaluation import Evaluation
from reporter._readers.column import Column
from reporter._readers.formats import Content
from reporter._readers.join.annotations import annotations_of
from reporter._readers.log import Log
from reporter._readers.names import QUESTION_ID
from reporter._readers.options import FileOptions, Job
from reporter._tasks.qa.answer_records import is_keyed
from reporter._tasks.qa.read import answer_table, qa_from_tables, qa_pair
from reporter._tasks.qa.score.evaluate import score
from reporter._tasks.qa.score.evaluation import QUESTION_KIND
from reporter._tasks.qa.score.inputs import QAInput
from reporter._tasks.qa.score.questions import question_kinds
from reporter._tasks.qa.score.settings import profile, resolve

ANSWERS = "answers"


def from_collections(
    answers: Any,
    predictions: Any,
    rules: str,
    *,
    name: str | None,
    preset: str | None,
    texts: Any,
    metadata: Any,
    ids: Any,
) -> QAResult:
    log = Log()
    positional, keyed = split_keyed(texts=texts, metadata=metadata)
    truth = partitioned(answers, ANSWERS, log, answer_table)
    predicted = partitioned(predictions, PREDICTIONS, log, answer_table)
    inputs = [truth, *inputs_of(log, {}, ids=ids, **positional)]
    has_own_ids = bool(truth.head(Log())[ANSWERS].matches(QUESTION_ID))
    if has_own_ids and ids is not None:
        raise InputError("answers has ids of its own. Leave out ids.")
    if (has_own_ids or ids is not None) and predicted.head(Log())[PREDICTIONS].matches(QUESTION_ID):
        data = aligned(inputs)
        data = replace(data, pieces=data.each(lambda piece: Piece(_with_truth(piece.tables))))
        predicted = replace(predicted, pieces=predicted.each(_without_index))
        data, pairing = paired(data, predicted, FileOptions(), QUESTION_ID, log, missing_allowed=True)
        whole, _ = _evaluated(data, partial(_read_arguments, pairing), rules)
    elif is_keyed(predictions):
        raise InputError(
            "predictions is keyed by id, but answers has no ids. Pass ids, or key answers by id too."
        )
    else:
        work = partial(_evaluated, read=partial(_read_arguments, None), rules=rules)
        whole, _ = with_rows_paired([*inputs, predicted], work)
    return QAResult(scoring.named(_annotated(whole, keyed_by_id(whole, keyed, log)), log, name, preset))


def from_files(job: Job, rules: str) -> QAResult:
    log = Log()
    data, pairing = paired_files(job, log, Content.ANSWERS, QUESTION_ID, missing_allowed=True)
    whole, rows = _evaluated(data, lambda tables: qa_from_tables(pairing.pair(tables)), rules)
    whole = _annotated(whole, from_side_files(whole, rows, job.files, log, QUESTION_ID))
    return QAResult(scoring.named(whole, log, job.name, job.preset))


def _evaluated(
    data: Partitioned, read: Callable[[Tables], QAInput], rules: str
) -> tuple[Evaluation[Any], int]:
    _, profiles = data.surveyed(lambda piece: profile(read(piece.opened(Log())).answers))
    settings = resolve(rules, reduce(add, (each for each in profiles if each is not None)))
    return scoring.scored(data, lambda tables: score(read(tables), settings))


def _annotated(whole: Evaluation[Any], given: Annotations) -> Evaluation[Any]:
    kinds = {} if given.texts is None else {QUESTION_KIND: question_kinds(given.texts)}
    return annotated(whole.with_columns(kinds), given)


def _without_index(piece: Piece) -> Piece:
    return Piece({PREDICTIONS: piece.first})


def _with_truth(tables: Tables) -> Tables:
    """The answers and their ids as one table, which comes first."""
    rest = dict(tables)
    truth = rest.pop(ANSWERS)
    if "ids" in rest:
        ids = replace(only_column(rest.pop("ids")), header="id")
        truth = replace(truth, columns=(ids, *truth.columns), is_lines=False)
    return {TRUTH: truth, **rest}


def _read_arguments(pairing: Pairing | None, tables: Tables) -> QAInput:
    """Without a pairing, the rows correspond as they are."""
    if pairing is None:
        tables = _with_truth(tables)
    truth, predictions = tables[TRUTH], tables[PREDICTIONS]
    data = qa_from_tables(pairing.pair(tables) if pairing else qa_pair(truth, predictions, FileOptions()))
    items, texts = Column(data.answers, ANSWERS, truth.log), tables.get("texts")
    given = annotations_of(items, ids=data.annotations.ids, texts=texts, metadata=metadata_in(tables))
    return replace(data, annotations=replace(given, texts=data.annotations.texts) if texts is None else given)
