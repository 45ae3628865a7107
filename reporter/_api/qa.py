"""Evaluate answers to questions."""

from typing import Any

from reporter._api.distributed import holds_dask
from reporter._api.results import QAResult, result_of
from reporter._core.context import Context
from reporter._engine.progress import showing_progress
from reporter._readers.formats import Content
from reporter._readers.join.pairing import read_tables
from reporter._readers.log import Log
from reporter._readers.options import Job
from reporter._tasks.qa.read import qa_from_memory, qa_from_tables, qa_pair
from reporter._tasks.qa.score.evaluate import evaluate
from reporter._tasks.qa.score.inputs import QAInput
from reporter._tasks.registry import task_named


def evaluate_qa(
    *,
    answers: Any,
    predictions: Any,
    rules: str = "auto",
    name: str | None = None,
    preset: str | None = None,
    texts: Any = None,
    metadata: Any = None,
    ids: Any = None,
) -> QAResult:
    """Score short answers by exact match and token F1.

    Args:
        answers: For each question a string, a list of strings (empty if it is unanswerable) or a dict such
            as {"text": [...]}. As a sequence, a dict keyed by id, or the path of a file such as SQuAD's.
        predictions: A string per question, in any of the same forms. "" abstains; a missing one scores 0.
        rules: "squad-v1", "squad-v2", "mlqa-zh" or "cmrc". "auto" goes by the answers.
        name: The system's name in reports.
        preset: "reading-comprehension". It chooses the headline scores and changes no number.
        texts: The questions, as a sequence or a dict keyed by id.
        metadata: Columns to slice by, as a DataFrame or a dict of sequences.
        ids: A unique id per question, when `answers` has none.

    Raises:
        InputError: If the input cannot be evaluated.
    """
    task_named("qa").evaluation.check_preset(preset)
    if holds_dask(answers, predictions, texts, metadata, ids):
        from reporter._api.distributed.qa import from_collections

        return from_collections(
            answers, predictions, rules, name=name, preset=preset, texts=texts, metadata=metadata, ids=ids
        )
    log = Log()
    data = qa_from_memory(answers, predictions, log, ids=ids, texts=texts, metadata=metadata)
    return _scored(data, rules, log.context(name, preset))


def evaluate_qa_files(job: Job, rules: str) -> QAResult:
    if job.files.distributed:
        from reporter._api.distributed.qa import from_files

        return from_files(job, rules)
    log = Log()
    data = qa_from_tables(qa_pair(*read_tables(job, log, Content.ANSWERS), job.files))
    return _scored(data, rules, log.context(job.name, job.preset))


def _scored(data: QAInput, rules: str, context: Context) -> QAResult:
    with showing_progress("Scoring"):
        result: QAResult = result_of(evaluate(data, rules).in_context(context))
    return result
