"""Evaluate entities in sentences."""

from typing import Any

from reporter._api.evaluating import from_arguments
from reporter._api.results import TaggingResult
from reporter._core.info import Info
from reporter._tasks.tagging.options import TaggingOptions


def evaluate_tagging(
    y_true: Any,
    y_pred: Any,
    *,
    tokens: Any = None,
    strict: bool = TaggingOptions.strict,
    name: str | None = None,
    preset: str | None = None,
    texts: Any = None,
    metadata: Any = None,
    ids: Any = None,
    info: Info | None = None,
    clusters: Any = None,
) -> TaggingResult:
    """Score named entities, chunks or slots by exact match of boundaries and type.

    Args:
        y_true: For each sentence, a list of tags (BIO, IOB1, BIOES, BILOU or BMES) or a list of
            (start, end, type) spans, whose end is exclusive.
        y_pred: The system's, in either form.
        tokens: Each sentence's tokens, for the examples. A string stands for its characters or, where
            those fit the tags, its words.
        strict: Drop entities whose tags break the truth's scheme. By default they count, as in conlleval.
        name: The system's name in reports.
        preset: No preset applies to tagging; leave it out.
        texts: The sentences as written. Without `tokens`, spans count their characters.
        metadata: Columns to slice by, as a DataFrame or a dict of sequences.
        ids: A unique id per sentence.
        info: Facts about the run, such as its seed or learning rate. They are saved and compared.
        clusters: Groups of related sentences, such as documents, which intervals and tests draw whole: the
            name of a column of `metadata`, or a value per sentence.

    Raises:
        InputError: If the input cannot be evaluated.
    """
    return from_arguments(TaggingResult, "tagging", locals())
