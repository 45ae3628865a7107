"""Evaluate a classifier."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from reporter._api.distributed import holds_dask
from reporter._api.results import ClassificationResult, result_of
from reporter._core.context import Context
from reporter._engine.progress import showing_progress
from reporter._readers.formats import Content
from reporter._readers.join.annotations import annotations_of
from reporter._readers.join.pairing import paired, read_tables
from reporter._readers.log import Log
from reporter._readers.options import Job
from reporter._readers.paths import InputPath
from reporter._readers.tables.memory import check_indexes, columns_of
from reporter._tasks.classification.read.files import classification_from_files
from reporter._tasks.classification.read.inputs import classification_input, classification_options
from reporter._tasks.classification.read.label_names import names_from_file
from reporter._tasks.classification.score.evaluate import evaluate
from reporter._tasks.classification.score.inputs import ClassificationInput, ClassificationOptions, Label
from reporter._tasks.registry import task_named


def evaluate_classification(
    y_true: Any,
    y_pred: Any = None,
    *,
    y_score: Any = None,
    labels: Sequence[Label] | None = None,
    label_names: Mapping[Any, str] | Sequence[str] | None = None,
    pos_label: Label | None = None,
    threshold: float = 0.5,
    ignore: Sequence[Label] = (),
    name: str | None = None,
    preset: str | None = None,
    texts: Any = None,
    metadata: Any = None,
    ids: Any = None,
) -> ClassificationResult:
    """Score a binary, multi-class or multi-label classifier.

    Args:
        y_true: A label per item. For multi-label data, a set of labels per item or a 0/1 matrix.
        y_pred: Predicted labels in the same form. Without it, they come from `y_score`.
        y_score: A score per item for the positive class, or a column per class. Columns follow a
            DataFrame's headers, else `labels`, else the sorted classes.
        labels: The classes to average, in order.
        label_names: Names to show, as a mapping from label or a list in the order of the classes.
        pos_label: The positive class. Not needed for 0/1 or true/false.
        threshold: A binary or multi-label score at or above it predicts the class.
        ignore: Items with one of these true labels, such as -100, are left out.
        name: The system's name in reports.
        preset: "paraphrase" or "nli". It chooses the headline scores and changes no number.
        texts: Each item's input, to show in examples.
        metadata: Columns to slice by, as a DataFrame or a dict of sequences.
        ids: A unique id per item.

    Raises:
        InputError: If the input cannot be evaluated.
    """
    task_named("classification").evaluation.check_preset(preset)
    check_indexes(y_true=y_true, y_pred=y_pred, y_score=y_score, texts=texts, metadata=metadata, ids=ids)
    options = classification_options(labels, label_names, pos_label, threshold, ignore)
    if holds_dask(y_true, y_pred, y_score, texts, metadata, ids):
        from reporter._api.distributed.classification import from_collections

        return from_collections(
            y_true,
            y_pred,
            y_score,
            options,
            name=name,
            preset=preset,
            texts=texts,
            metadata=metadata,
            ids=ids,
        )
    log = Log()
    truth = columns_of(y_true, "y_true", log)
    prediction = () if y_pred is None else columns_of(y_pred, "y_pred", log)
    scores = () if y_score is None else columns_of(y_score, "y_score", log)
    annotations = annotations_of(truth[0], ids=ids, texts=texts, metadata=metadata)
    data = classification_input(truth, prediction, scores, annotations)
    return _scored(data, options, log.context(name, preset))


def evaluate_classification_files(
    job: Job, options: ClassificationOptions, names_file: InputPath | None, separator: str | None
) -> ClassificationResult:
    log = Log()
    if names_file is not None:
        options = replace(options, label_names=names_from_file(names_file, job.files.encoding, log))
    if job.files.distributed:
        from reporter._api.distributed.classification import from_files

        return from_files(job, options, separator, log)
    tables = read_tables(job, log, Content.VALUES)
    pair = paired(*tables, job.files, blanks_count=bool(separator))
    data = classification_from_files(pair, options, separator)
    return _scored(data, options, log.context(job.name, job.preset))


def _scored(
    data: ClassificationInput, options: ClassificationOptions, context: Context
) -> ClassificationResult:
    with showing_progress("Scoring"):
        result: ClassificationResult = result_of(evaluate(data, options).in_context(context))
    return result
