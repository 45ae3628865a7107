"""Evaluate generated text."""

from collections.abc import Sequence
from typing import Any

from reporter._api.evaluating import from_arguments
from reporter._api.results import GenerationResult
from reporter._core.info import Info
from reporter._tasks.generation.options import GenerationOptions


def evaluate_generation(
    *,
    references: Any,
    predictions: Any,
    metrics: Sequence[str] = GenerationOptions.metrics,
    tokenize: str = GenerationOptions.tokenize,
    lowercase: bool = GenerationOptions.lowercase,
    punctuation: bool = GenerationOptions.punctuation,
    weights: Sequence[float] = GenerationOptions.weights,
    smooth: str = GenerationOptions.smooth,
    rouge_tokenize: str = GenerationOptions.rouge_tokenize,
    stem: bool = GenerationOptions.stem,
    name: str | None = None,
    preset: str | None = None,
    texts: Any = None,
    metadata: Any = None,
    ids: Any = None,
    info: Info | None = None,
    clusters: Any = None,
) -> GenerationResult:
    """Score translations, summaries or transcripts with BLEU, chrF, ROUGE, WER and CER.

    Args:
        references: For each segment, a string or a list of strings. Of a DataFrame, the columns named like
            references (reference, or ref1, ref2, ...) are used. Without such names all are, with a finding,
            unless one holds numbers or has another usual name, such as source: that is an error.
        predictions: A string per segment.
        metrics: Any of "bleu", "chrf", "chrf++", "rouge", "rougeL", "rougeLsum", "rouge1", "rouge2", ...,
            "wer" and "cer".
        tokenize: BLEU's tokenizer: "13a", "intl", "zh", "char" or "none". "auto" goes by the references.
        lowercase: Ignore case in BLEU, chrF, WER and CER. ROUGE always does.
        punctuation: False drops BLEU's punctuation-only tokens, and all punctuation in WER and CER.
        weights: BLEU's weight for each n-gram order.
        smooth: BLEU's smoothing: "exp", "floor", "add-k" or "none".
        rouge_tokenize: "ascii", "unicode" or "none". "auto" goes by the references.
        stem: Apply the Porter stemmer in ROUGE.
        name: The system's name in reports.
        preset: "translation", "summarization" or "transcription", which adds WER and CER. It chooses the
            headline scores and changes no number.
        texts: Each segment's source, to show in examples.
        metadata: Columns to slice by, as a DataFrame or a dict of sequences.
        ids: A unique id per segment.
        info: Facts about the run, such as its seed or learning rate. They are saved and compared.
        clusters: Groups of related segments, such as documents, which intervals and tests draw whole: the
            name of a column of `metadata`, or a value per segment.

    Raises:
        InputError: If the input cannot be evaluated.
    """
    return from_arguments(GenerationResult, "generation", locals())
