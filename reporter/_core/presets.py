"""Presets: which scores lead the report for a job, and why. They never change a number."""

from dataclasses import dataclass

from reporter._core.errors import InputError


@dataclass(frozen=True)
class Preset:
    tasks: tuple[str, ...]
    headline: tuple[str, ...]
    reason: str


_RANKED = ("ranking", "candidates")

PRESETS = {
    "paraphrase": Preset(
        ("classification",),
        ("accuracy", "f1"),
        "Paraphrase sets are often skewed, so F1 of the paraphrase class stands beside accuracy.",
    ),
    "nli": Preset(
        ("classification",),
        ("micro_f1", "micro_precision", "micro_recall", "macro_f1", "macro_precision", "macro_recall"),
        "In NLI, micro averages count every pair once and macro averages count every relation once.",
    ),
    "answer-selection": Preset(
        _RANKED,
        ("map", "mrr"),
        "In answer selection, MRR rewards the first right answer and MAP rewards ranking all of them high.",
    ),
    "response-selection": Preset(
        _RANKED,
        ("success@1", "success@2", "success@5", "map", "mrr"),
        "A dialogue system shows few replies, so what counts is a right one among the top k of n candidates.",
    ),
    "retrieval": Preset(
        _RANKED,
        ("map", "mrr", "ndcg@10"),
        "MAP covers the whole ranking, MRR the first hit, and nDCG@10 the graded quality of the first page.",
    ),
    "reading-comprehension": Preset(
        ("qa",),
        ("exact_match", "f1"),
        "Exact match counts answers that are wholly right; F1 gives credit for overlapping spans.",
    ),
    "translation": Preset(
        ("generation",),
        ("bleu", "chrf"),
        "BLEU rewards matching word sequences; chrF also credits partly right words and weighs coverage.",
    ),
    "summarization": Preset(
        ("generation",),
        ("rouge1", "rouge2", "rougeL", "rouge1_recall", "rouge2_recall", "rougeL_recall"),
        "A summary should cover its reference, so ROUGE recall stands beside each F score.",
    ),
}


def check_preset(name: str | None, task: str) -> None:
    suitable = [key for key, preset in PRESETS.items() if task in preset.tasks]
    if name is not None and name not in suitable:
        remedy = f"Choose {' or '.join(suitable)}" if suitable else "Leave the preset out"
        raise InputError(f"{name!r} is not a preset for {task}. {remedy}.")
