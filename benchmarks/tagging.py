"""Tag lists to entity scores with every breakdown, beside seqeval's report."""

import numpy as np

from benchmarks.harness import GROWTH_PATIENCE, Work, measure, print_growth, race

_TYPES = ("PER", "LOC", "ORG", "MISC")
_TAGS = np.array(["O", *(f"{prefix}-{name}" for name in _TYPES for prefix in "BI")], dtype=object)


def sentences(count: int) -> tuple[list[list[str]], list[list[str]]]:
    """About as in CoNLL-2003: 14 tokens a sentence, a sixth of them in entities, and 2% tagged wrongly."""
    rng = np.random.default_rng(0)
    ends = np.cumsum(rng.integers(1, 28, count))
    truth = np.where(rng.random(ends[-1]) < 0.12, 1 + 2 * rng.integers(0, len(_TYPES), ends[-1]), 0)
    continued = np.flatnonzero((truth[:-1] > 0) & (rng.random(ends[-1] - 1) < 0.45))
    truth[continued + 1] = truth[continued] + 1
    guessed = np.where(rng.random(ends[-1]) < 0.02, rng.integers(0, len(_TAGS), ends[-1]), truth)
    # Splitting makes each tag a string of its own, as reading a file does.
    true, predicted = (
        [" ".join(row).split() for row in np.split(_TAGS[side], ends[:-1])] for side in (truth, guessed)
    )
    return true, predicted


def ours(count: int) -> Work:
    from reporter import evaluate_tagging

    truth, predicted = sentences(count)

    def work() -> dict[str, float]:
        result = evaluate_tagging(truth, predicted)
        result.confusion()
        result.errors()
        return {**result.scores, "first_f1": result.per_class().loc["PER", "f1"]}

    return work


def seqeval(count: int) -> Work:
    from seqeval.metrics import classification_report

    truth, predicted = sentences(count)

    def work() -> dict[str, float]:
        report = classification_report(truth, predicted, output_dict=True)
        rows = {f"{name}_f1": f"{name} avg" for name in ("micro", "macro", "weighted")} | {"first_f1": "PER"}
        return {key: report[row]["f1-score"] for key, row in rows.items()}

    return work


def run(scale: float) -> None:
    count = int(100_000 * scale)
    title = f"Entities in {count:,} sentences"
    small = race(title, {"reporter": ours, "seqeval": seqeval}, count)["reporter"]
    print_growth("Ten times the size", {title: (small, measure(ours, 10 * count, patience=GROWTH_PATIENCE))})
