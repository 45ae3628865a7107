"""Evaluate generated text."""

from collections.abc import Sequence
from typing import Any

from reporter._api.distributed import holds_dask
from reporter._api.results import GenerationResult, result_of
from reporter._core.context import Context
from reporter._engine.progress import showing_progress
from reporter._readers.formats import Content, read_table
from reporter._readers.join.annotations import annotations_of
from reporter._readers.join.pairing import paired, read_tables
from reporter._readers.log import Log
from reporter._readers.options import Job
from reporter._readers.paths import InputPath
from reporter._readers.tables.memory import check_indexes, column_of, columns_of
from reporter._tasks.generation.read import generation_from_files, generation_input, reference_columns
from reporter._tasks.generation.score.evaluate import evaluate
from reporter._tasks.generation.score.inputs import GenerationInput, GenerationOptions
from reporter._tasks.registry import task_named


def evaluate_generation(
    *,
    references: Any,
    predictions: Any,
    metrics: Sequence[str] = ("bleu", "chrf", "rouge"),
    tokenize: str = "auto",
    lowercase: bool = False,
    punctuation: bool = True,
    weights: Sequence[float] = (0.25, 0.25, 0.25, 0.25),
    smooth: str = "exp",
    rouge_tokenize: str = "auto",
    stem: bool = False,
    name: str | None = None,
    preset: str | None = None,
    texts: Any = None,
    metadata: Any = None,
    ids: Any = None,
) -> GenerationResult:
    """Score translations, summaries or other generated text with BLEU, chrF and ROUGE.

    Args:
        references: For each segment, a string or a list of strings.
        predictions: A string per segment.
        metrics: Any of "bleu", "chrf", "chrf++", "rouge", "rougeL", "rougeLsum" and "rouge1", "rouge2", ...
        tokenize: BLEU's tokenizer: "13a", "intl", "zh", "char" or "none". "auto" goes by the references.
        lowercase: Ignore case in BLEU and chrF. ROUGE always does.
        punctuation: False drops BLEU's punctuation-only tokens.
        weights: BLEU's weight for each n-gram order.
        smooth: BLEU's smoothing: "exp", "floor", "add-k" or "none".
        rouge_tokenize: "ascii" or "unicode". "auto" goes by the references.
        stem: Apply the Porter stemmer in ROUGE.
        name: The system's name in reports.
        preset: "translation" or "summarization". It chooses the headline scores and changes no number.
        texts: Each segment's source, to show in examples.
        metadata: Columns to slice by, as a DataFrame or a dict of sequences.
        ids: A unique id per segment.

    Raises:
        InputError: If the input cannot be evaluated.
    """
    task_named("generation").evaluation.check_preset(preset)
    check_indexes(references=references, predictions=predictions, texts=texts, metadata=metadata, ids=ids)
    options = GenerationOptions(
        metrics, tokenize, lowercase, punctuation, weights, smooth, rouge_tokenize, stem
    )
    if holds_dask(references, predictions, texts, metadata, ids):
        from reporter._api.distributed.generation import from_collections

        return from_collections(
            references,
            predictions,
            options,
            name=name,
            preset=preset,
            texts=texts,
            metadata=metadata,
            ids=ids,
        )
    log = Log()
    predicted = column_of(predictions, "predictions", log)
    annotations = annotations_of(predicted, ids=ids, texts=texts, metadata=metadata)
    columns = reference_columns(columns_of(references, "references", log))
    data = generation_input(columns, predicted, annotations)
    return _scored(data, options, log.context(name, preset))


def evaluate_generation_files(
    job: Job, options: GenerationOptions, references: Sequence[InputPath]
) -> GenerationResult:
    if job.files.distributed:
        from reporter._api.distributed.generation import from_files

        return from_files(job, options, references)
    log = Log()
    pair = paired(*read_tables(job, log, Content.SEGMENTS), job.files, blanks_count=True)
    content = Content.COLUMNS if job.files.truth_col and not pair.is_one_table else Content.SEGMENTS
    further = [read_table(path, "truth", job.files, log, content) for path in references]
    data = generation_from_files(pair, further)
    return _scored(data, options, log.context(job.name, job.preset))


def _scored(data: GenerationInput, options: GenerationOptions, context: Context) -> GenerationResult:
    with showing_progress("Scoring"):
        result: GenerationResult = result_of(evaluate(data, options).in_context(context))
    return result
