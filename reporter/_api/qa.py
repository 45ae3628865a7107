"""Evaluate answers to questions."""

from typing import Any

from reporter._api.evaluating import from_arguments
from reporter._api.results import QAResult
from reporter._core.info import Info
from reporter._tasks.qa.options import QAOptions


def evaluate_qa(
    *,
    answers: Any,
    predictions: Any,
    rules: str = QAOptions.rules,
    extract: str | None = None,
    name: str | None = None,
    preset: str | None = None,
    texts: Any = None,
    metadata: Any = None,
    ids: Any = None,
    info: Info | None = None,
    clusters: Any = None,
) -> QAResult:
    """Score short answers by exact match and token F1.

    Args:
        answers: For each question a string, a list of strings (empty if it is unanswerable) or a dict such
            as {"text": [...]}. As a sequence, a dict keyed by id, or the path of a file such as SQuAD's.
        predictions: A string per question, in any of the same forms. "" abstains; a missing one scores 0.
        rules: "squad-v1", "squad-v2", "coqa", "ms-marco", "cmrc", or "mlqa-" and one of en, de, es, ar, hi,
            vi and zh. "auto" goes by the answers.
        extract: How to take the answer out of a free-text prediction: "number" for the last number, "label"
            for the one answer of the test set that it names, or a regular expression with a group.
        name: The system's name in reports.
        preset: "reading-comprehension". It chooses the headline scores and changes no number.
        texts: The questions, as a sequence or a dict keyed by id.
        metadata: Columns to slice by, as a DataFrame or a dict of sequences.
        ids: A unique id per question, when `answers` has none.
        info: Facts about the run, such as its seed or learning rate. They are saved and compared.
        clusters: Groups of related questions, such as passages, which intervals and tests draw whole: the
            name of a column of `metadata`, or a value per question.

    Raises:
        InputError: If the input cannot be evaluated.
    """
    return from_arguments(QAResult, "qa", locals())
