"""What the generation scores mean."""

import math

from reporter._core.metric import Metric
from reporter._tasks.generation.score.rouge import rouge_order

_FIXED = {
    "bleu": Metric(
        "BLEU",
        "How much of the output’s wording is in a reference, lowered when the output is too short.",
        "brevity penalty × geometric mean of the n-gram precisions",
        in_points=True,
    ),
    "brevity_penalty": Metric(
        "Brevity penalty",
        "The factor by which BLEU falls when the output is shorter than the references; 1 is no penalty.",
        "min(1, exp(1 − reference tokens ÷ output tokens))",
    ),
    "length_ratio": Metric(
        "Length ratio",
        "The output’s length against the references’; near 1 is best.",
        "output tokens ÷ reference tokens",
        high=math.inf,
        higher_is_better=None,
    ),
    "chrf": Metric(
        "chrF",
        "The overlap of character 1- to 6-grams, with more weight on recall (R) than on precision (P).",
        "5PR ÷ (4P + R)",
        in_points=True,
    ),
    "chrf++": Metric(
        "chrF++",
        "chrF with single words and word pairs added to its character n-grams.",
        "5PR ÷ (4P + R)",
        in_points=True,
    ),
}
_SUBSEQUENCES = {
    "rougeL": "the longest sequence of words that both texts have in the same order",
    "rougeLsum": "common word sequences found line by line, so that the order of lines is free",
}


def generation_metric(key: str) -> Metric:
    if key in _FIXED:
        return _FIXED[key]
    kind, _, part = key.partition("_")
    label, order = "ROUGE-" + kind.removeprefix("rouge"), rouge_order(kind)
    units = {0: "words", 1: "words", 2: "word pairs"}.get(order, f"{order}-grams")
    shared = f"shared {units}" if order else "words in the sequence"
    if not part:
        meaning = f"The balance of precision and recall of {_SUBSEQUENCES.get(kind, units)}."
        return Metric(label, meaning, "mean over segments of 2PR ÷ (P + R)", in_points=True)
    side, other = ("output", "reference") if part == "precision" else ("reference", "output")
    found = f"that the {other} also has" if order else "that lie in the common sequence"
    meaning = f"The share of the {side}’s {units} {found}."
    return Metric(f"{label} {part}", meaning, f"mean of {shared} ÷ {side} {units}", in_points=True)
