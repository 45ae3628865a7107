"""Text generation on Dask."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import add
from typing import Any

import pyarrow as pa

from reporter._api.distributed import scoring
from reporter._api.distributed.annotations import annotated, from_side_files, keyed_by_id
from reporter._api.distributed.arguments import (
    annotations_in,
    inputs_of,
    only_column,
    split_keyed,
    with_rows_paired,
)
from reporter._api.distributed.files import opened
from reporter._api.distributed.pairing import Pairing, paired, paired_files
from reporter._api.distributed.pieces import Piece
from reporter._api.distributed.routing import Partitioned
from reporter._api.distributed.scoring import Tables
from reporter._api.results import GenerationResult
from reporter._core.evaluation import Evaluation
from reporter._readers.formats import Content
from reporter._readers.log import Log
from reporter._readers.names import ID
from reporter._readers.options import Job
from reporter._readers.paths import InputPath
from reporter._tasks.generation.options import GenerationOptions
from reporter._tasks.generation.read import generation_from_files, generation_input, reference_columns
from reporter._tasks.generation.score.evaluate import score
from reporter._tasks.generation.score.inputs import GenerationInput
from reporter._tasks.generation.score.settings import profile, resolve

Reader = Callable[[Tables], GenerationInput]


def from_collections(
    references: Any,
    predictions: Any,
    options: GenerationOptions,
    *,
    name: str | None,
    preset: str | None,
    texts: Any,
    metadata: Any,
    ids: Any,
) -> GenerationResult:
    log = Log()
    positional, keyed = split_keyed(texts=texts, metadata=metadata)
    inputs = inputs_of(log, {"references": references, "predictions": predictions}, ids=ids, **positional)
    whole, _ = with_rows_paired(inputs, partial(_evaluated, read=_read_arguments, options=options))
    whole = annotated(whole, keyed_by_id(whole, keyed, log))
    return GenerationResult(scoring.named(whole, log, name, preset))


def from_files(job: Job, options: GenerationOptions, references: Sequence[InputPath]) -> GenerationResult:
    log, files = Log(), job.files
    data, pairing = paired_files(job, log, Content.SEGMENTS)
    content = Content.COLUMNS if files.truth_col and job.predictions is not None else Content.SEGMENTS
    further = {}
    for number, path in enumerate(references):
        key = f"references {number}"
        other = opened(path, key, "truth", files, log, content)
        data, joining = paired(data, other, replace(files, pred_col=()), ID, log, extras_noted=False)
        further[key] = joining.prediction_id
    whole, rows = _evaluated(data, partial(_read_files, pairing, further), options)
    whole = annotated(whole, from_side_files(whole, rows, files, log))
    return GenerationResult(scoring.named(whole, log, job.name, job.preset))


def _evaluated(data: Partitioned, read: Reader, options: GenerationOptions) -> tuple[Evaluation[Any], int]:
    # Resolving on no text at all finds a mistake in the options before any work is done.
    settings = resolve(options, profile(pa.array([[""]], pa.large_list(pa.large_string()))))
    used = settings.described()
    if any(
        getattr(options, choice) == "auto" and choice in used for choice in ("tokenize", "rouge_tokenize")
    ):
        _, profiles = data.surveyed(lambda piece: profile(_read_piece(read, piece).references))
        settings = resolve(options, reduce(add, (each for each in profiles if each is not None)))
    return scoring.scored(data, lambda tables: score(read(tables), settings))


def _read_piece(read: Reader, piece: Piece) -> GenerationInput:
    return read(piece.opened(Log()))


def _read_arguments(tables: Tables) -> GenerationInput:
    predicted = only_column(tables["predictions"])
    references = reference_columns(tables["references"].columns)
    return generation_input(references, predicted, annotations_in(tables, predicted))


def _read_files(pairing: Pairing, further: dict[str, int | None], tables: Tables) -> GenerationInput:
    """`further` has the id column of each other table of references, whose rows are in order by now."""
    others = [
        replace(
            tables[key], columns=tuple(each for at, each in enumerate(tables[key].columns) if at != index)
        )
        for key, index in further.items()
    ]
    return generation_from_files(pairing.pair(tables), others)
