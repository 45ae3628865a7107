"""BLEU step by step, and what brevity costs."""

from collections.abc import Mapping

import numpy as np

from reporter._core.wording import decimal, percent, shortened
from reporter._document.blocks import Block, Column, Number, Paragraph, Span, Table, Text
from reporter._document.cells import tone_of, words
from reporter._document.charts import Axis, Bar, Bars, Plot, Series, Tone
from reporter._tasks.generation.score.bleu import Bleu, brevity_penalty, split_change
from reporter._tasks.generation.score.evaluation import GenerationEvaluation

_LEAST_PART = 0.0005  # of BLEU, to be worth a mention


def points(value: float, digits: int = 1, *, signed: bool = False) -> str:
    return decimal(100 * value, digits, signed=signed)


def steps_table(evaluation: GenerationEvaluation) -> Table:
    bleu, settings = evaluation.bleu, evaluation.settings
    weights = {order: weight for order, weight in enumerate(settings.weights) if weight}
    precisions = [_precision(bleu.precisions[order, 0]) for order in weights]
    fractions = [f"{bleu.matches[order, 0]:,.0f}/{bleu.totals[order, 0]:,.0f}" for order in weights]
    mean, penalty, score = (float(step[0]) for step in (bleu.geometric_mean, bleu.penalty, bleu.score))
    rows = (
        ("N-gram precisions", " · ".join(fractions), " · ".join(precisions)),
        ("Geometric mean", _mean_arithmetic(precisions, list(weights.values())), points(mean, 2)),
        ("Brevity penalty", penalty_arithmetic(bleu), decimal(penalty)),
        (
            (Span("BLEU", "strong"),),
            f"{points(mean, 2)} × {decimal(penalty)}",
            Number(score, points(score, 2), strong=True),
        ),
    )
    smoothed = bleu.matches.any() and (settings.smooth == "add-k" or not bleu.matches[list(weights)].all())
    caption = f"The precisions include {settings.smooth} smoothing." * bool(smoothed and score)
    return Table((words("Step"), words("Arithmetic"), Column("Value")), rows, caption, sortable=False)


def penalty_arithmetic(bleu: Bleu) -> str:
    length, reference = int(bleu.length[0]), int(bleu.reference_length[0])
    if length >= reference:
        return f"1, as {length:,} output tokens ≥ {reference:,} reference tokens"
    return f"exp(1 − {reference:,} ÷ {length:,})" if length else "0, as the output has no tokens"


def length_ratio(bleu: Bleu) -> float:
    return float(bleu.length[0] / bleu.reference_length[0]) if bleu.reference_length[0] else 1.0


def brevity_curve(ratios: Mapping[str, float], caption: str) -> Plot:
    """The first of the named length ratios stands out."""
    low, high = max(min(0.6, min(ratios.values()) - 0.1), 0), max(1.2, max(ratios.values()) * 1.05)
    x = np.append(np.linspace(low, 1, 40), high)
    series = [Series(tuple(x.tolist()), tuple(brevity_penalty(x).tolist()), tone="neutral")]
    tones: tuple[Tone, ...] = ("good", "bad")
    for (name, value), tone in zip(ratios.items(), tones, strict=False):
        penalty = float(brevity_penalty(np.array([value]))[0])
        series.append(
            Series((value,), (penalty,), "points", tone, f"{shortened(name, 30)}: {decimal(penalty)}")
        )
    return Plot(Axis("Output length ÷ reference length"), Axis("Brevity penalty"), tuple(series), caption)


def own_curve(bleu: Bleu) -> Plot:
    shortfall = 1 - length_ratio(bleu)
    cost = "This output is long enough to pay nothing."
    if shortfall > 0 and not bleu.geometric_mean[0]:
        cost = "Here BLEU is 0 even before the penalty."
    elif shortfall > 0:
        cost = f"Being {percent(shortfall)} short costs {points(bleu.brevity_cost[0], 2)} points."
    caption = f"Precision rewards saying less, so BLEU penalises short output. {cost}"
    return brevity_curve({"this output": length_ratio(bleu)}, caption)


def change_parts(baseline: GenerationEvaluation, system: GenerationEvaluation) -> Block:
    parts = _parts(baseline, system)
    if not parts:
        return Paragraph("A BLEU of 0 cannot be split into parts.", muted=True)
    bars = tuple(
        Bar(name, 100 * part, points(part, 2, signed=True), tone_of(part)) for name, part in parts.items()
    )
    caption = f"The parts add up to the change of {points(sum(parts.values()), 2, signed=True)}."
    return Bars("Change in BLEU points, by source", bars, caption)


def change_sentence(baseline: GenerationEvaluation, system: GenerationEvaluation) -> list[Paragraph]:
    """The largest gain and loss, and whether the output now covers more of the reference."""
    parts = _parts(baseline, system)
    clauses = []
    for sign, verb in ((1, "gains"), (-1, "loses")):
        sized = {name: sign * part for name, part in parts.items() if sign * part >= _LEAST_PART}
        if sized:
            clauses.append(f"{verb} most on {max(sized, key=sized.__getitem__)}")
    if not clauses:
        return []
    old, new = (points(each.per_ngram().loc[1, "recall"]) for each in (baseline, system))
    coverage = f"It covers {new}% of the reference’s tokens; the baseline, {old}%."
    return [Paragraph(f"Against the baseline it {' and '.join(clauses)}. {coverage}")]


def _parts(baseline: GenerationEvaluation, system: GenerationEvaluation) -> dict[str, float]:
    split = split_change(baseline.bleu, system.bleu, system.settings.weights)
    if split is None:
        return {}
    return {"brevity": split[0]} | {f"{order}-grams": part for order, part in split[1].items()}


def _precision(value: float) -> str:
    """With enough digits that a small factor does not look like 0."""
    return f"{100 * value:.2g}" if 0 < value < 0.01 else points(value)


def _mean_arithmetic(precisions: list[str], weights: list[float]) -> Text:
    if np.allclose(weights, 1 / len(weights)):
        if len(weights) == 1:
            return precisions[0]
        return (f"({' × '.join(precisions)})", Span(f"1/{len(weights)}", "superscript"))
    parts: list[str | Span] = []
    for precision, weight in zip(precisions, weights, strict=True):
        parts += [f" × {precision}%" if parts else f"{precision}%", Span(f"{weight:.3g}", "superscript")]
    return tuple(parts)
