"""Findings about the output's length and content, and the list of all generation checks."""

from typing import TYPE_CHECKING, Any

import numpy as np

from reporter._core.arrays import ratio
from reporter._core.findings import Check, Observation, OldCheck
from reporter._core.text.rows import leading, named, portion, ranked
from reporter._core.text.sketches import REPEAT_ORDER
from reporter._core.wording import agreeing, counted, decimal, listed, percent
from reporter._tasks.generation.checks.token_checks import (
    already_tokenized,
    subword_pieces,
    tokenizer_mismatch,
)
from reporter._tasks.generation.score.alignment import misaligned_lines

if TYPE_CHECKING:
    from reporter._tasks.generation.score.evaluation import GenerationEvaluation

_PENALTY_LIMIT = 0.99
_READABLE_TOKENS = 60
_LONG_RATIO = 1.15
_RUNAWAY_TOKENS = 10
_RUNAWAY_SHARE = 0.03  # of all output tokens
_LEAST_REPEATS = 4
_REPEATED_SHARE = 0.25  # of a segment's tokens
_LOOPING_SHARE = 0.005  # of the segments, or of all output tokens


def checks_for(evaluation: "GenerationEvaluation") -> list[Check[Any]]:
    checks: list[Check[Any]] = [
        OldCheck("no output is empty", empty_predictions),
        OldCheck("no reference is blank", blank_references),
        OldCheck("no stretch of outputs fits neighbouring references better", misaligned_lines),
        OldCheck("the output is not much longer than the references", long_output),
        OldCheck("the output seldom repeats itself", repetition),
        OldCheck("the text is not in subword pieces", subword_pieces),
    ]
    if evaluation.settings.has_bleu or evaluation.settings.rouge_keys:
        checks.append(OldCheck("the tokenizers suit the script", tokenizer_mismatch))
    if evaluation.settings.has_bleu:
        checks.append(OldCheck("the brevity penalty costs under 1% of BLEU", brevity_penalty))
        checks.append(
            OldCheck("few lines end in the detached full stop of tokenized text", already_tokenized)
        )
        checks.append(OldCheck("every n-gram order has matches", zero_ngram_order))
    return checks


def brevity_penalty(evaluation: "GenerationEvaluation") -> Observation | None:
    bleu, empty = evaluation.bleu, evaluation.column("empty")
    penalty, cost = float(bleu.penalty[0]), float(bleu.brevity_cost[0])
    if penalty >= _PENALTY_LIMIT or empty.all():
        return None
    length, reference = int(bleu.length[0]), int(bleu.reference_length[0])
    expected = evaluation.column("closest_length")
    lacking = expected - evaluation.column("length")
    # The best illustration lacks much of its reference, and is short enough to read.
    rows = ranked(lacking > 0, lacking / (expected + 10) - empty - (expected > _READABLE_TOKENS))
    step = "Check the decoder’s length limit and length penalty."
    if lacking[empty].sum() >= reference - length:
        step = "The empty outputs account for all of it, so start with those."
    if evaluation.headline[0] == "rouge1":
        recall, precision = (100 * evaluation.scores[f"rouge1_{side}"] for side in ("recall", "precision"))
        step = (
            f"ROUGE-1 recall is {decimal(recall, 1)} against a precision of {decimal(precision, 1)}. {step}"
        )
    return Observation(
        "brevity-penalty",
        "warning",
        f"Short output costs {decimal(100 * cost, 1)} BLEU." if cost >= 0.0005 else "The output is short.",
        f"It has {percent(1 - length / reference)} fewer tokens than the references ({length:,} against "
        f"{reference:,}), so BLEU is multiplied by {decimal(penalty)}. {step}",
        {"brevity_penalty": penalty, "cost": cost, "length": length, "reference_length": reference},
        cost,
        leading(rows),
    )


def long_output(evaluation: "GenerationEvaluation") -> Observation | None:
    judged = ~evaluation.column("no_reference")
    length, reference = (evaluation.column(name) * judged for name in ("length", "closest_length"))
    total, expected, surplus = int(length.sum()), int(reference.sum()), length - reference
    # A few runaway outputs matter even where short ones hide them in the total.
    runaway = ranked(surplus >= np.maximum(reference, _RUNAWAY_TOKENS), surplus)
    excess = int(surplus[runaway].sum())
    if expected and total >= _LONG_RATIO * expected and total - expected >= 3:
        times, rows, excess = total / expected, ranked(surplus > 0, surplus), total - expected
        size = f"{percent(times - 1)} longer than" if times < 2 else f"{decimal(times, 1)} times as long as"
        culprits = int(np.searchsorted(surplus[rows].cumsum(), excess / 2)) + 1
        spread = f"It is longer in {portion(evaluation, len(rows))}."
        if culprits <= 0.05 * len(evaluation):
            spread = f"Half of the excess is in {named(evaluation, rows[:culprits])}."
        lead = f"The output is {size} the references."
        detail = f"It has {total:,} tokens against {expected:,}, which lowers precision. {spread}"
    elif expected and excess > _RUNAWAY_SHARE * total:
        rows = runaway
        lead = f"The output runs to twice the reference or more in {portion(evaluation, len(rows))}."
        detail = (
            f"The excess is {percent(excess / total)} of all output tokens, which lowers precision; see "
            f"{named(evaluation, rows)}."
        )
    else:
        return None
    return Observation(
        "long-output",
        "warning",
        lead,
        f"{detail} Look for echoed prompts, added remarks or a missed stop token.",
        {"length_ratio": total / expected, "excess_tokens": excess, "count": len(rows)},
        evaluation.scores[evaluation.headline[0]] * min(excess / expected, 1),
        leading(rows),
    )


def zero_ngram_order(evaluation: "GenerationEvaluation") -> Observation | None:
    bleu, settings = evaluation.bleu, evaluation.settings
    orders = [n for n, weight in enumerate(settings.weights, 1) if weight and not bleu.matches[n - 1, 0]]
    if not orders or evaluation.column("empty").all():
        return None
    order, total = orders[0], int(bleu.totals[orders[0] - 1, 0])
    lead = f"No {order}-gram matches." if total else f"No output is long enough to have a {order}-gram."
    effect = "That makes BLEU 0 however good the rest is."
    step = f"Read chrF or ROUGE instead, or give weights (--weights) for fewer than {order} orders."
    if order == 1:
        lead, effect = "No token matches.", f"None of the {total:,} output tokens is in its reference."
        step = "Check that the files belong together, and their language and case."
    elif bleu.score[0] > 0:
        effect = f"BLEU would be 0; its {decimal(100 * bleu.score[0], 1)} comes from smoothing."
    evidence = {"orders": orders, "predicted": total, "smooth": settings.smooth}
    return Observation("zero-ngram-order", "warning", lead, f"{effect} {step}", evidence, 0.9)


def empty_predictions(evaluation: "GenerationEvaluation") -> Observation | None:
    empty = evaluation.column("empty") & ~evaluation.column("no_reference")
    rows = np.flatnonzero(empty)
    if not len(rows):
        return None
    evidence: dict[str, Any] = {"count": len(rows)}
    detail = "Every score is 0. Check that this is the right file and column."
    if len(rows) < len(evaluation):
        scores = evaluation.bare.take(np.flatnonzero(~empty)).scores
        evidence["scores_without"] = {key: scores[key] for key in evaluation.headline}
        metrics = {key: evaluation.metric(key) for key in evaluation.headline[:3]}
        rest = listed([f"{metric.label} {metric.show(scores[key])}" for key, metric in metrics.items()])
        detail = (
            f"See {named(evaluation, rows)}; the rest score {rest}. Look for failed, filtered or "
            "timed-out generations."
        )
    lead = f"The output is empty for {portion(evaluation, len(rows))}."
    readable_first = ranked(empty, -evaluation.column("first_length").clip(_READABLE_TOKENS))
    stake = len(rows) / len(evaluation)
    return Observation("empty-predictions", "warning", lead, detail, evidence, stake, leading(readable_first))


def blank_references(evaluation: "GenerationEvaluation") -> Observation | None:
    lacking, padded = (np.flatnonzero(evaluation.column(name)) for name in ("no_reference", "blank_left_out"))
    evidence = {"without_reference": len(lacking), "blank_beside_another": len(padded)}
    if len(lacking):
        lead = f"{portion(evaluation, len(lacking))} {agreeing(len(lacking), 'has', 'have')} no reference."
        detail = (
            f"Nothing can match in {named(evaluation, lacking)}, yet any output there counts, which distorts "
            "the scores. Fill in the references, or remove those segments from both sides."
        )
        stake = len(lacking) / len(evaluation)
        return Observation("blank-references", "warning", lead, detail, evidence, stake, leading(lacking))
    if len(padded):
        lead = f"A blank reference was left out in {portion(evaluation, len(padded))}."
        detail = (
            f"The other references were used for {named(evaluation, padded)}. Check that the blanks are "
            "padding and not lost text."
        )
        return Observation("blank-references", "info", lead, detail, evidence, 0.0, leading(padded))
    return None


def repetition(evaluation: "GenerationEvaluation") -> Observation | None:
    repeated, length = evaluation.column("repeated"), evaluation.column("length")
    loops = (repeated >= _LEAST_REPEATS) & (ratio(repeated, length) >= _REPEATED_SHARE)
    # A short output has too few 4-grams for that, even if it is nothing but a loop.
    loops |= (repeated >= 2) & (2 * repeated > length - REPEAT_ORDER + 1)
    rows = ranked(loops, repeated)
    tokens = int(repeated[rows].sum())
    share = tokens / max(int(length.sum()), 1)
    if max(len(rows) / len(evaluation), share) < _LOOPING_SHARE:
        return None
    return Observation(
        "repetition",
        "warning",
        f"The output repeats itself in {portion(evaluation, len(rows))}.",
        f"At least {counted(tokens, 'token')}, {percent(share)} of all output, repeat a phrase more than the "
        f"reference does; see {named(evaluation, rows)}. Check the stop token and the repetition penalty.",
        {"count": len(rows), "repeated_tokens": tokens, "share_of_tokens": share},
        share * evaluation.scores[evaluation.headline[0]],
        leading(rows),
    )
