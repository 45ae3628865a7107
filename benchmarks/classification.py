"""String labels to a per-class table, beside scikit-learn's report."""

import numpy as np
from numpy.typing import NDArray

from benchmarks.harness import Work, race

_CLASSES = 100


def labels(count: int) -> tuple[NDArray[np.object_], NDArray[np.object_]]:
    """Unbalanced classes, of which about 80% are predicted rightly."""
    rng = np.random.default_rng(0)
    names = np.array([f"intent_{number:02}" for number in range(_CLASSES)], dtype=object)
    truth, guess = (rng.random((2, count)) ** 2 * _CLASSES).astype(np.int8)
    return names[truth], names[np.where(rng.random(count) < 0.8, truth, guess)]


def ours(count: int) -> Work:
    from reporter import evaluate_classification

    truth, predicted = (side.tolist() for side in labels(count))

    def work() -> dict[str, float]:
        result = evaluate_classification(truth, predicted)
        return {**result.scores, "first_f1": result.per_class().loc["intent_00", "f1"]}

    return work


def scikit_learn(count: int) -> Work:
    from sklearn.metrics import classification_report

    truth, predicted = (side.tolist() for side in labels(count))

    def work() -> dict[str, float]:
        report = classification_report(truth, predicted, output_dict=True)
        rows = {"macro_f1": "macro avg", "weighted_f1": "weighted avg", "first_f1": "intent_00"}
        return {"accuracy": report["accuracy"]} | {key: report[row]["f1-score"] for key, row in rows.items()}

    return work


def run(scale: float) -> None:
    count = int(5_000_000 * scale)
    race(
        f"{count:,} string labels, {_CLASSES} classes",
        {"reporter": ours, "scikit-learn": scikit_learn},
        count,
    )
