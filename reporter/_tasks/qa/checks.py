"""Findings about question answering."""

from typing import TYPE_CHECKING, Any

import numpy as np

from reporter._core.findings import Check, Observation, OldCheck
from reporter._core.text.rows import leading, named, portion, ranked
from reporter._core.wording import agreeing, decimal, listed
from reporter._tasks.qa.score.outcomes import Outcome

if TYPE_CHECKING:
    from reporter._tasks.qa.score.evaluation import QAEvaluation

_NEAR_F1 = 0.5
_NEAR_SHARE = 0.05  # of the questions
_LEAST_OVERLAP = 0.1  # shuffled SQuAD predictions reach 0.02
_FEWEST_ANSWERED = 20


def missing_predictions(evaluation: "QAEvaluation") -> Observation | None:
    missing = evaluation.column("missing")
    rows, share = np.flatnonzero(missing), float(missing.mean())
    if not len(rows):
        return None
    evidence: dict[str, Any] = {"count": len(rows)}
    rest = ""
    if share < 1:
        evidence["f1_without"] = float(evaluation.column("f1")[~missing].mean())
        rest = f"; F1 on the others is {decimal(100 * evidence['f1_without'], 1)}"
    step = "Check that the run finished and that the ids agree."
    if not evaluation.answerable[rows].all():
        step += " To abstain, predict an empty string."
    return Observation(
        "missing-predictions",
        "warning",
        f"{portion(evaluation, len(rows))} {agreeing(len(rows), 'has', 'have')} no prediction.",
        f"The score is 0 for {named(evaluation, rows)}{rest}. {step}",
        evidence,
        share,
        leading(rows),
    )


def empty_predictions(evaluation: "QAEvaluation") -> Observation | None:
    blank = evaluation.column("abstained") & ~evaluation.column("prediction_vanished")
    rows = np.flatnonzero(blank & evaluation.answerable)
    # Where some questions have no answer, abstaining is part of the job, unless it is all that happens.
    if not len(rows) or (evaluation.settings.unanswerable and not blank.all()):
        return None
    return Observation(
        "empty-predictions",
        "warning",
        f"The prediction is empty for {portion(evaluation, int(blank.sum()))}.",
        f"There is an answer to {named(evaluation, rows)}. Look for failed generations, or a no-answer "
        "threshold that is set too low.",
        {"count": len(rows)},
        len(rows) / len(evaluation),
        leading(rows),
    )


def empty_after_normalization(evaluation: "QAEvaluation") -> Observation | None:
    # Only where it decides a score: a stray "." among good answers, or as a wrong guess, changes nothing.
    answers = evaluation.column("all_answers_vanished")
    credited = evaluation.column("exact") & (
        evaluation.column("prediction_vanished")
        | (evaluation.column("abstained") & evaluation.column("answer_vanished"))
    )
    rows = np.flatnonzero(answers | credited)
    if not len(rows):
        return None
    effect = "any two such texts match exactly"
    if evaluation.settings.rules != "squad-v2":
        effect += ", yet their F1 is 0"
    return Observation(
        "empty-after-normalization",
        "warning",
        f"Normalization leaves an empty text in {portion(evaluation, len(rows))}.",
        "An answer or prediction of only articles or punctuation, such as the option A, is deleted whole, "
        f"and {effect}. Read {named(evaluation, rows)}; score multiple choice as classification.",
        {"count": len(rows), "answers": int(answers.sum()), "credited": int(credited.sum())},
        len(rows) / len(evaluation),
        leading(rows),
    )


def little_overlap(evaluation: "QAEvaluation") -> Observation | None:
    answered = evaluation.answerable & ~evaluation.column("abstained") & ~evaluation.column("missing")
    rows = np.flatnonzero(answered & (evaluation.column("f1") == 0))
    total = int(answered.sum())
    if total < _FEWEST_ANSWERED or total - len(rows) >= _LEAST_OVERLAP * total:
        return None
    return Observation(
        "little-overlap",
        "warning",
        f"{len(rows):,} of {total:,} answers given share no token with the truth.",
        f"Read {named(evaluation, rows)}, and check that both sides have the same questions, order "
        "and language.",
        {"count": len(rows), "answered": total},
        len(rows) / len(evaluation),
        leading(rows),
    )


def near_misses(evaluation: "QAEvaluation") -> Observation | None:
    f1, outcomes = evaluation.column("f1"), evaluation.outcomes
    near = ~evaluation.column("exact") & ((f1 >= _NEAR_F1) | (outcomes == Outcome.TOO_LONG))
    rows = ranked(near, f1)
    if len(rows) < max(_NEAR_SHARE * len(evaluation), 2):
        return None
    long, short = (int((outcomes[rows] == kind).sum()) for kind in (Outcome.TOO_LONG, Outcome.TOO_SHORT))
    other = len(rows) - long - short
    kinds = {
        f"{long:,} {agreeing(long, 'holds', 'hold')} the answer and more": long,
        f"{short:,} {agreeing(short, 'gives', 'give')} only part of it": short,
        f"{other:,} {agreeing(other, 'overlaps', 'overlap')} it": other,
    }
    step = "Check the span boundaries, and whether the answers list every fair wording."
    if long > 0.75 * len(rows):
        step = "Check whether the system can be made to give the bare answer."
    return Observation(
        "near-misses",
        "info",
        f"Near misses cost {decimal(100 * len(rows) / len(evaluation), 1)} points of exact match.",
        f"Of {len(rows):,} predictions that are close but not exact, "
        f"{listed([phrase for phrase, number in kinds.items() if number])}. {step}",
        {"count": len(rows), "too_long": long, "too_short": short, "overlapping": other},
        len(rows) / len(evaluation),
        leading(rows),
    )


CHECKS: tuple[Check[Any], ...] = (
    OldCheck("every question has a prediction", missing_predictions),
    OldCheck("empty predictions occur only where a system may abstain", empty_predictions),
    OldCheck("no score rests on a text that normalization empties", empty_after_normalization),
    OldCheck("enough predictions share a token with their answer", little_overlap),
    OldCheck("near misses are rare", near_misses),
)
