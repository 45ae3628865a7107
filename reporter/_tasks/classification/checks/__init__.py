"""What can be wrong with a classification result."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from typing import TYPE_CHECKING, Any

import numpy as np

from reporter._core.arrays import Bools, Ints
from reporter._core.findings import EVIDENCE_LIMIT, Check, Observation, OldCheck
from reporter._core.stats.intervals import FEWEST_ITEMS
from reporter._core.wording import agreeing, counted, decimal, listed, percent, quoted
from reporter._tasks.classification.checks.gap_findings import (
    first_rows,
    gap_finding,
    labels_of,
    named,
)
from reporter._tasks.classification.score.breakdown import LEAST_GAP

if TYPE_CHECKING:
    from reporter._tasks.classification.score.evaluation import ClassificationEvaluation

_LEAST_CALIBRATION_ERROR = 0.05
_INNER_SEPARATORS = re.compile(r"(?<=[^\W\d])[\s_-]+(?=\w)")
_LEADING_ZEROS = re.compile(r"^0+(?=\d+$)")


def applicable_checks(evaluation: ClassificationEvaluation) -> list[Check[Any]]:
    checks: list[Check[Any]] = [
        OldCheck("every class that occurs is predicted", _never_predicted),
        OldCheck("every predicted label occurs in the truth", _label_not_in_truth),
        OldCheck("no two labels differ only in spelling", _similar_labels),
        OldCheck(f"every true class has at least {FEWEST_ITEMS} examples", _few_examples),
    ]
    if not evaluation.breakdown.has_gap or gap_finding(evaluation):
        checks.insert(0, OldCheck(f"micro and macro F1 agree within {LEAST_GAP}", gap_finding))
    if not evaluation.settings.multilabel and np.count_nonzero(evaluation.outcomes.totals[1]) > 1:
        checks.append(OldCheck("accuracy beats always predicting the largest class", _below_majority))
    if evaluation.settings.probabilities:
        checks.append(OldCheck("no sign that confidence and accuracy differ by 0.05 or more", _miscalibrated))
    return checks


def _largest_first(mask: Bools, sizes: Ints) -> Ints:
    found = np.flatnonzero(mask)
    return found[np.argsort(-sizes[found], kind="stable")]


def _never_predicted(evaluation: ClassificationEvaluation) -> Observation | None:
    classes = evaluation.breakdown
    found = _largest_first((classes.support > 0) & (classes.predicted == 0), classes.support)
    if not len(found):
        return None
    codes, examples = classes.codes[found], int(classes.support[found].sum())
    return Observation(
        "never-predicted",
        "warning",
        f"{counted(len(found), 'class')} {agreeing(len(found), 'is', 'are')} never predicted.",
        f"{named(evaluation, codes)} {agreeing(len(found), 'has', 'have')} {counted(examples, 'example')} "
        f"and an F1 of 0. Check that the model was trained on {agreeing(len(found), 'it', 'them')}, under "
        "the same label.",
        {"classes": labels_of(evaluation, codes), "count": len(found), "examples": examples},
        classes.macro * len(found) / len(classes),
        first_rows(evaluation.outcomes.rows_of(evaluation.outcomes.missed, codes)),
    )


def _label_not_in_truth(evaluation: ClassificationEvaluation) -> Observation | None:
    _, support, predicted = evaluation.outcomes.totals
    codes = _largest_first((support == 0) & (predicted > 0), predicted)
    if not len(codes):
        return None
    classes, times = evaluation.breakdown, int(predicted[codes].sum())
    real = ~np.isin(classes.codes, codes)
    without = float(classes.f1[real].mean()) if real.any() else classes.macro
    cost = ""
    if without - classes.macro >= 0.0005:
        cost = (
            f" Each counts as a class with an F1 of 0, which lowers macro F1 from {decimal(without)} to "
            f"{decimal(classes.macro)}."
        )
    return Observation(
        "label-not-in-truth",
        "warning",
        f"{counted(len(codes), 'predicted label')} never {agreeing(len(codes), 'occurs', 'occur')} in the "
        "truth.",
        f"{named(evaluation, codes)} {agreeing(len(codes), 'is', 'are')} predicted "
        f"{counted(times, 'time')}.{cost} Check that both sides name the classes alike, or choose the "
        "classes with labels (--labels).",
        {"classes": labels_of(evaluation, codes), "count": len(codes), "predictions": times},
        without - classes.macro + times / float(predicted.sum()),
        first_rows(evaluation.outcomes.rows_of(evaluation.outcomes.added, codes)),
    )


def _similar_labels(evaluation: ClassificationEvaluation) -> Observation | None:
    twins = defaultdict(list)
    for code in evaluation.present:
        label = unicodedata.normalize("NFKC", str(evaluation.settings.classes[code])).casefold()
        twins[
            _LEADING_ZEROS.sub("", _INNER_SEPARATORS.sub("", label.strip(" \t\r\n\u200b\ufeff\"'.")))
        ].append(code)
    groups = [codes for codes in twins.values() if len(codes) > 1]
    if not groups:
        return None
    group_of = np.arange(len(evaluation.names))
    for codes in groups:
        group_of[codes] = codes[0]
    truth, prediction, counts = evaluation.outcomes.confusions
    between = np.flatnonzero(group_of[truth] == group_of[prediction])
    mistakes = int(counts[between].sum())
    labels = [[evaluation.settings.classes[code] for code in codes] for codes in groups[:EVIDENCE_LIMIT]]
    shown = [" / ".join(map(quoted, group[:3])) for group in labels]
    rows = (
        evaluation.outcomes.confused_rows(truth[between[0]], prediction[between[0]]) if mistakes else between
    )
    return Observation(
        "similar-labels",
        "warning",
        "Some labels differ only in spelling.",
        f"{listed(shown, 2, len(groups))} count as separate classes, with {counted(mistakes, 'mistake')} "
        "between them. If they mean the same, spell them alike and evaluate again.",
        {"groups": labels, "mistakes": mistakes},
        mistakes / len(evaluation) + len(groups) / len(evaluation.present),
        first_rows(rows),
    )


def _few_examples(evaluation: ClassificationEvaluation) -> Observation | None:
    classes = evaluation.breakdown
    real = (classes.support > 0) | (classes.predicted == 0)  # the rest are reported as not in the truth
    found = _largest_first(real & (classes.support < FEWEST_ITEMS), -classes.support)
    if not len(found):
        return None
    codes = classes.codes[found]
    low, high = classes.f1_interval
    return Observation(
        "few-examples",
        "info",
        f"{counted(len(found), 'class')} {agreeing(len(found), 'has', 'have')} too few examples to judge.",
        f"{named(evaluation, codes)} {agreeing(len(found), 'has', 'have')} under {FEWEST_ITEMS}, yet "
        f"{agreeing(len(found), 'makes', 'make')} up {percent(len(found) / len(classes))} of each macro "
        "average, so those and their intervals are rough. Add test examples before acting on them.",
        {"classes": labels_of(evaluation, codes), "count": len(found)},
        float(np.linalg.norm(np.nan_to_num(high - low, nan=1)[found] / 2)) / len(classes),
    )


def _below_majority(evaluation: ClassificationEvaluation) -> Observation | None:
    hits, support, _ = evaluation.outcomes.totals
    largest = int(support.argmax())
    if hits.sum() > support[largest]:
        return None
    accuracy, majority = evaluation.scores["accuracy"], float(support[largest] / len(evaluation))
    return Observation(
        "below-majority-baseline",
        "warning",
        "A constant guess is at least as accurate.",
        f"Always predicting {quoted(evaluation.names[largest])} scores {decimal(majority)}; this model "
        f"scores {decimal(accuracy)}. Check that rows and label numbers line up, unless accuracy was traded "
        "for recall on rare classes.",
        {"accuracy": accuracy, "majority_accuracy": majority, "majority_class": evaluation.names[largest]},
        max(majority - accuracy, 0.1),
        first_rows(np.flatnonzero(~evaluation.outcomes.correct)),
    )


def _miscalibrated(evaluation: ClassificationEvaluation) -> Observation | None:
    assert evaluation.confidence
    bins, error = evaluation.confidence.reliability(), evaluation.scores["ece"]
    total = bins.counts.sum()
    # Even true probabilities show some error on a finite sample: its mean, plus three standard deviations.
    noise = np.sqrt(2 / np.pi * bins.variance).sum() + 3 * np.sqrt((1 - 2 / np.pi) * bins.variance.sum())
    if error < _LEAST_CALIBRATION_ERROR or error * total <= noise:
        return None
    confidence, accuracy = float(bins.confidence.sum() / total), float(bins.right.sum() / total)
    one_way = abs(confidence - accuracy) > error / 2
    manner = ("overconfident" if confidence > accuracy else "underconfident") if one_way else "miscalibrated"
    return Observation(
        "miscalibrated",
        "warning",
        f"The model is {manner}.",
        f"Its top choice has a mean probability of {decimal(confidence)} and is right {percent(accuracy)} "
        f"of the time; the calibration error is {decimal(error)}. Calibrate on held-out data before reading "
        "its scores as probabilities.",
        {"ece": error, "confidence": confidence, "accuracy": accuracy},
        error / 2,  # it leaves the predictions as they are, so it ranks below an equal loss of score
        () if manner == "underconfident" else first_rows(evaluation.mistakes),
    )
