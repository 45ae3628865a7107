"""What each classification score means."""

import math

from reporter._core.metric import Metric

_MEASURES = {
    "precision": ("Precision", "Of the examples given {}, the share that have it.", "TP ÷ (TP + FP)"),
    "recall": ("Recall", "Of the examples that have {}, the share given it.", "TP ÷ (TP + FN)"),
    "f1": ("F1", "The harmonic mean of precision and recall for {}.", "2·TP ÷ (2·TP + FP + FN)"),
}


def _averages() -> dict[str, Metric]:
    found = {}
    for key, (label, meaning, formula) in _MEASURES.items():
        word = label if key == "f1" else key
        found[key] = Metric(label, meaning.format("the positive class"), formula)
        found[f"micro_{key}"] = Metric(f"Micro {word}", f"{label} of all classes' counts pooled.", formula)
        found[f"macro_{key}"] = Metric(
            f"Macro {word}",
            f"The mean {word} per class; each class counts once.",
            f"Σ {word} ÷ classes",
            biased=True,
        )
        found[f"weighted_{key}"] = Metric(
            f"Weighted {word}",
            f"The mean {word} per class, weighted by class size.",
            f"Σ size·{word} ÷ Σ size",
            biased=key != "recall",
        )
    return found


METRICS = _averages() | {
    "accuracy": Metric("Accuracy", "The share of examples that are wholly right.", "right ÷ examples"),
    "error_rate": Metric(
        "Error rate", "The share of examples with a mistake.", "wrong ÷ examples", higher_is_better=False
    ),
    "mcc": Metric(
        "MCC",
        "The correlation of prediction with truth; 0 is chance.",
        "cov(truth, prediction) ÷ √(var(truth)·var(prediction))",
        low=-1,
    ),
    "kappa": Metric(
        "Cohen’s kappa",
        "Accuracy beyond what the class shares give by chance.",
        "(accuracy − chance) ÷ (1 − chance)",
        low=-1,
    ),
    "samples_f1": Metric(
        "Samples F1", "The mean F1 of each example’s set of labels.", "mean of 2·shared ÷ (true + predicted)"
    ),
    "hamming_loss": Metric(
        "Hamming loss",
        "The share of yes-or-no label decisions that are wrong.",
        "(FP + FN) ÷ (examples × classes)",
        higher_is_better=False,
    ),
    "roc_auc": Metric(
        "ROC AUC",
        "The chance that an example of a class outscores one outside it.",
        "area under recall against false-positive rate",
    ),
    "average_precision": Metric(
        "Average precision", "Precision averaged over every level of recall.", "Σ Δrecall·precision"
    ),
    "log_loss": Metric(
        "Log loss",
        "The mean surprise at the truth; confident mistakes cost most.",
        "mean of −ln p(truth)",
        high=math.inf,
        higher_is_better=False,
    ),
    "ece": Metric(
        "Calibration error",
        "The mean gap between confidence and accuracy (ECE).",
        "Σ over 10 bins of share·|confidence − accuracy|",
        higher_is_better=False,
        biased=True,
    ),
}
