"""Precision beside recall, and how scores and lengths are spread over the segments."""

import numpy as np

from reporter._core.arrays import Ints, ratio
from reporter._core.wording import percent
from reporter._document import cells
from reporter._document.blocks import Cell, Column, Number, Paragraph, Table
from reporter._document.charts import Axis, Histogram, HistogramSeries, Tone
from reporter._tasks.generation.report.bleu import points
from reporter._tasks.generation.score.chrf import chrf_precision_recall
from reporter._tasks.generation.score.evaluation import GenerationEvaluation

_CHARTED_ORDERS = 5
_SCORE_BANDS = ("0–20", "20–40", "40–60", "60–80", "80–100")
_LENGTH_BANDS = ("under 0.5", "0.5–0.8", "0.8–1.2", "1.2–2", "over 2")
_LOPSIDED = 1.1


def precision_and_recall(evaluation: GenerationEvaluation) -> dict[str, tuple[float, float]]:
    """Of each ROUGE and chrF score, by key."""
    scores = evaluation.scores
    found = {
        key: (scores[f"{key}_precision"], scores[f"{key}_recall"]) for key in evaluation.settings.rouge_keys
    }
    for key in evaluation.settings.chrf_keys:
        precision, recall = chrf_precision_recall(evaluation.chrf_totals[key])
        found[key] = float(precision[0]), float(recall[0])
    if found.get("rougeLsum") == found.get("rougeL"):
        found.pop("rougeLsum", None)
    return found


def balance_table(evaluation: GenerationEvaluation) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for key, sides in precision_and_recall(evaluation).items():
        metric = evaluation.metric(key)
        scores = (cells.score(metric, value, bar="good") for value in (*sides, evaluation.scores[key]))
        rows.append((metric.label, *scores))
    columns = (cells.words("Metric"), Column("Precision"), Column("Recall"), Column("F score"))
    caption = "Precision is the share of the output that matches; recall, the share of the reference covered."
    return Table(columns, tuple(rows), caption, sortable=False)


def balance_sentence(evaluation: GenerationEvaluation) -> Paragraph:
    key, (precision, recall) = next(iter(precision_and_recall(evaluation).items()))
    reading = ""
    if precision > _LOPSIDED * recall:
        reading = " It leaves out more than it adds."
    elif recall > _LOPSIDED * precision:
        reading = " It adds more than it leaves out."
    length, reference = (evaluation.column(name).mean() for name in ("length", "best_length"))
    return Paragraph(
        f"By {evaluation.metric(key).label}, the output covers {percent(recall)} of the reference, and "
        f"{percent(precision)} of it is in the reference.{reading} A segment averages {length:,.1f} tokens "
        f"against the reference’s {reference:,.1f}."
    )


def orders_table(evaluation: GenerationEvaluation) -> Table:
    table, metric = evaluation.per_ngram(), evaluation.metric("bleu")
    rouge = [evaluation.scores.get(f"rouge{order}_recall") for order in table.index]
    with_rouge = any(recall is not None for recall in rouge)
    rows = []
    for row, recall in zip(table.itertuples(), rouge, strict=True):
        counts = (cells.count(value) for value in (row.matches, row.predicted, row.reference))
        shares: list[Cell] = [cells.score(metric, value) for value in (row.precision, row.recall)]
        shares += ["" if recall is None else cells.score(metric, recall)] * with_rouge
        rows.append((f"{row.Index}-grams", *counts, *shares))
    titles = ["Matches", "In output", "In reference", "Precision", "Recall", *["ROUGE recall"] * with_rouge]
    caption = "Counts are pooled over segments."
    if evaluation.column("reference_count").max() > 1:
        caption += " A match may be in any reference; recall is against each segment’s best one."
    if with_rouge:
        caption += " ROUGE averages over segments"
        caption += "." if evaluation.settings.counts_rouge_tokens else ", and ignores case and punctuation."
    return Table((cells.words("Order"), *map(Column, titles)), tuple(rows), caption, sortable=False)


def orders_chart(evaluation: GenerationEvaluation) -> Histogram:
    table = evaluation.per_ngram().head(_CHARTED_ORDERS)
    tones: dict[str, Tone] = {"precision": "good", "recall": "bad"}
    series = tuple(
        HistogramSeries(
            tuple(100 * table[name]),
            tuple(points(share, 0) for share in table[name]),
            (tone,) * len(table),
            name,
        )
        for name, tone in tones.items()
    )
    caption = "Precision is the share of the output’s n-grams that match; recall, of the reference’s."
    return Histogram(Axis("N-gram order"), Axis("Matched, %"), tuple(map(str, table.index)), series, caption)


def score_spread(evaluation: GenerationEvaluation) -> Histogram:
    key, values = evaluation.headline[0], evaluation.item_quality()[1]
    label = evaluation.metric(key).label
    bands = np.minimum(values * len(_SCORE_BANDS) + 1e-9, len(_SCORE_BANDS) - 1).astype(int)
    caption = f"The median segment scores {points(float(np.median(values)))}."
    if not key.startswith("rouge"):
        caption += f" Corpus {label} pools counts, so it is not the mean of these."
    tone: tuple[Tone] = ("good",)
    return _spread(f"Segment {label}", _SCORE_BANDS, bands, tone * len(_SCORE_BANDS), caption)


def length_spread(evaluation: GenerationEvaluation) -> Histogram:
    length, reference = evaluation.column("length"), evaluation.column("closest_length")
    ratios = np.where(length == reference, 1, ratio(length, reference, np.inf))
    bands = np.sum([ratios >= 0.5, ratios >= 0.8, ratios > 1.2, ratios > 2], axis=0)
    caption = (
        f"{percent(float((bands == 2).mean()))} of the outputs are within a fifth of the reference’s length."
    )
    tones: tuple[Tone, ...] = ("bad", "neutral", "good", "neutral", "bad")
    return _spread("Output length ÷ reference length", _LENGTH_BANDS, bands, tones, caption)


def changes_table(baseline: GenerationEvaluation, system: GenerationEvaluation) -> Table:
    def sides(evaluation: GenerationEvaluation) -> dict[str, tuple[float, float]]:
        orders = {
            f"{row.Index}-grams": (row.precision, row.recall) for row in evaluation.per_ngram().itertuples()
        }
        return orders | {
            system.metric(key).label: pair for key, pair in precision_and_recall(evaluation).items()
        }

    metric, before = system.metric("bleu"), sides(baseline)
    rows: list[tuple[Cell, ...]] = []
    for label, pair in sides(system).items():
        if label in before:
            figures: list[Number] = []
            for old, new in zip(before[label], pair, strict=True):
                figures += [cells.score(metric, new), cells.change(metric, new - old)]
            rows.append((label, *figures))
    columns = (cells.words("Measure"), *map(Column, ("Precision", "Change", "Recall", "Change")))
    caption = "BLEU rests on n-gram precision; chrF gives recall four times the weight of precision."
    shown = system.settings.has_bleu and system.settings.chrf_keys
    return Table(columns, tuple(rows), caption if shown else "", sortable=False)


def _spread(
    title: str, labels: tuple[str, ...], bands: Ints, tones: tuple[Tone, ...], caption: str
) -> Histogram:
    counts = np.bincount(bands, minlength=len(labels)).tolist()
    series = HistogramSeries(tuple(counts), tuple(f"{count:,}" for count in counts), tones)
    return Histogram(Axis(title), Axis("Segments"), labels, (series,), caption)
