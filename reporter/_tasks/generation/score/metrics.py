"""What the generation scores mean."""

import math

from reporter._core.metric import Metric
from reporter._messages import Message, msg
from reporter._tasks.generation.score.rouge import rouge_order

_FIXED = {
    "bleu": Metric(
        "BLEU",
        msg("How much of the output’s wording is in a reference, lowered when the output is too short."),
        msg("brevity penalty × geometric mean of the n-gram precisions"),
        in_points=True,
    ),
    "brevity_penalty": Metric(
        msg("brevity penalty"),
        msg(
            "The factor by which BLEU falls when the output is shorter than the references; 1 is no penalty."
        ),
        msg("min(1, exp(1 − reference tokens ÷ output tokens))"),
    ),
    "length_ratio": Metric(
        msg("length ratio"),
        msg("The output’s length against the references’; near 1 is best."),
        msg("output tokens ÷ reference tokens"),
        high=math.inf,
        higher_is_better=None,
    ),
    "chrf": Metric(
        "chrF",
        msg("The overlap of character 1- to 6-grams, with more weight on recall (R) than on precision (P)."),
        "5PR ÷ (4P + R)",
        in_points=True,
    ),
    "chrf++": Metric(
        "chrF++",
        msg("chrF with single words and word pairs added to its character n-grams."),
        "5PR ÷ (4P + R)",
        in_points=True,
    ),
    "wer": Metric(
        "WER",
        msg("The word edits that turn the references into the output, for each word of the references."),
        msg("(substitutions + deletions + insertions) ÷ reference words"),
        high=math.inf,
        higher_is_better=False,
        in_points=True,
    ),
    "cer": Metric(
        "CER",
        msg("The character edits that turn the references into the output, for each of their characters."),
        msg("(substitutions + deletions + insertions) ÷ reference characters"),
        high=math.inf,
        higher_is_better=False,
        in_points=True,
    ),
}
_SUBSEQUENCE_MEANINGS = {
    "rougeL": msg(
        "The balance of precision and recall of the longest sequence of words that both texts have in the "
        "same order."
    ),
    "rougeLsum": msg(
        "The balance of precision and recall of common word sequences found line by line, so that the order "
        "of lines is free."
    ),
}
# By the part of a ROUGE key that follows its kind.
_WORDS = {"precision": msg("{rouge} precision"), "recall": msg("{rouge} recall")}
_BY_NGRAMS = {
    "precision": (
        # Translators: {ngrams} is "words", "word pairs" or "3-grams".
        msg("The share of the output’s {ngrams} that the reference also has."),
        msg("mean of shared {ngrams} ÷ output {ngrams}"),
    ),
    "recall": (
        msg("The share of the reference’s {ngrams} that the output also has."),
        msg("mean of shared {ngrams} ÷ reference {ngrams}"),
    ),
}
_BY_SUBSEQUENCE = {
    "precision": (
        msg("The share of the output’s words that lie in the common sequence."),
        msg("mean of words in the sequence ÷ output words"),
    ),
    "recall": (
        msg("The share of the reference’s words that lie in the common sequence."),
        msg("mean of words in the sequence ÷ reference words"),
    ),
}


def ngrams_of(order: int) -> Message:
    return msg("{order}-grams", order=order)


def generation_metric(key: str) -> Metric:
    if key in _FIXED:
        return _FIXED[key]
    kind, _, part = key.partition("_")
    symbol, order = "ROUGE-" + kind.removeprefix("rouge"), rouge_order(kind)
    ngrams = {1: msg("words"), 2: msg("word pairs")}.get(order, ngrams_of(order))
    if not part:
        meaning = _SUBSEQUENCE_MEANINGS.get(
            kind, msg("The balance of precision and recall of {ngrams}.", ngrams=ngrams)
        )
        return Metric(symbol, meaning, msg("mean over segments of 2PR ÷ (P + R)"), in_points=True)
    meaning, formula = (
        [text.given(ngrams=ngrams) for text in _BY_NGRAMS[part]] if order else _BY_SUBSEQUENCE[part]
    )
    return Metric(_WORDS[part].given(rouge=symbol), meaning, formula, in_points=True)
