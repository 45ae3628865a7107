"""What the model's scores say beyond its predictions."""

import numpy as np

from reporter._core.arrays import Floats
from reporter._document.blocks import Block, Paragraph, Row, Section
from reporter._document.charts import Axis, Histogram, HistogramSeries, Plot, Series, Tone
from reporter._messages import Text, decimal, formatted, msg, sentences
from reporter._tasks.classification.score.confidence import BINS, Confidence
from reporter._tasks.classification.score.curves import Sweep
from reporter._tasks.classification.score.evaluation import ClassificationEvaluation
from reporter._tasks.classification.score.metrics import METRICS

_POINTS = 150
_UNIT = (0.0, 1.0)
_DIAGONAL = Series(_UNIT, _UNIT, "guide", "neutral")
_RECALL, _PRECISION = (Axis(METRICS[key].label, _UNIT) for key in ("recall", "precision"))


def _curve(x: Floats, y: Floats) -> Series:
    """The curve, thinned to points evenly spaced along its length."""
    steps = np.hypot(np.diff(x, prepend=x[0]) / (np.ptp(x) or 1), np.diff(y, prepend=y[0]))
    along = np.cumsum(steps)
    kept = np.unique(np.append(np.searchsorted(along, np.linspace(0, along[-1], _POINTS)), len(x) - 1))
    return Series(tuple(x[kept].tolist()), tuple(y[kept].tolist()))


def scores_section(evaluation: ClassificationEvaluation) -> list[Section]:
    confidence = evaluation.confidence
    if confidence is None:
        return []
    blocks: list[Block] = []
    lower: list[Block] = [_reliability(evaluation, confidence)] if confidence.probabilities else []
    if len(confidence.two_sided):
        sweep = confidence.pooled_sweep()
        blocks.append(Row((_roc(evaluation, sweep), _precision_recall(evaluation, sweep))))
        if confidence.independent or len(confidence.ranked) == 1:
            lower.append(_thresholds(evaluation, sweep))
    else:
        blocks.append(
            Paragraph(msg("ROC AUC and average precision need examples both in and out of a class."))
        )
    if confidence.probabilities and len(lower) == 1:
        lower.append(_confidence_counts(confidence))
    blocks += [Row(tuple(lower))] if len(lower) > 1 else lower
    if not confidence.probabilities:
        blocks.append(
            Paragraph(
                msg("These scores are not probabilities, so there is no log loss or calibration."), muted=True
            )
        )
    return [Section(msg("Scores and thresholds"), tuple(blocks))]


def _summary(evaluation: ClassificationEvaluation, key: str) -> Text:
    assert evaluation.confidence
    summary = (
        msg("{metric} is {score}.")
        if len(evaluation.confidence.ranked) == 1
        else msg("{metric} is {score} as a mean over classes; the curve pools them.")
    )
    return summary.given(metric=METRICS[key].label, score=decimal(evaluation.scores[key]))


def _roc(evaluation: ClassificationEvaluation, sweep: Sweep) -> Plot:
    curve = _curve(np.append(0, sweep.false_positive_rate), np.append(0, sweep.recall))
    caption = sentences(_summary(evaluation, "roc_auc"), msg("Dashes are chance."))
    return Plot(Axis(msg("False-positive rate"), _UNIT), _RECALL, (_DIAGONAL, curve), caption)


def _precision_recall(evaluation: ClassificationEvaluation, sweep: Sweep) -> Plot:
    chance = float(sweep.precision[-1])
    curve = _curve(np.append(0, sweep.recall), np.append(sweep.precision[0], sweep.precision))
    series = (Series(_UNIT, (chance, chance), "guide", "neutral"), curve)
    return Plot(_RECALL, _PRECISION, series, _summary(evaluation, "average_precision"))


def _reliability(evaluation: ClassificationEvaluation, confidence: Confidence) -> Plot:
    bins = confidence.reliability()
    filled = bins.counts > 0
    x, y = (tuple((total[filled] / bins.counts[filled]).tolist()) for total in (bins.confidence, bins.right))
    caption = msg(
        "Below the dashes is overconfident. Calibration error {error}, log loss {loss}.",
        error=decimal(evaluation.scores["ece"]),
        loss=decimal(evaluation.scores["log_loss"]),
    )
    axes = Axis(msg("Probability of the top choice"), _UNIT), Axis(msg("Share right"), _UNIT)
    return Plot(*axes, (_DIAGONAL, Series(x, y, "marked line")), caption)


def _confidence_counts(confidence: Confidence) -> Histogram:
    counts = confidence.reliability().counts
    shares = (100 * counts / counts.sum()).tolist()
    tone: Tone = "good"
    series = HistogramSeries(tuple(shares), tuple(f"{share:.0f}" for share in shares), (tone,) * BINS)
    tops = tuple(f"{(number + 1) / BINS:g}" for number in range(BINS))
    axes = Axis(msg("Probability of the top choice, up to")), Axis(msg("Percent of decisions"))
    return Histogram(*axes, tops, (series,), msg("How much stands behind each point of the curve."))


def _thresholds(evaluation: ClassificationEvaluation, sweep: Sweep) -> Plot:
    label = METRICS["micro_f1" if evaluation.settings.multilabel else "f1"].label
    used = evaluation.settings.threshold
    best = int(sweep.f1.argmax())
    peak, at = float(sweep.f1[best]), float(sweep.thresholds[best])
    # Translators: marks the best threshold on a chart.
    series = [_curve(sweep.thresholds, sweep.f1), Series((at,), (peak,), "points", "bad", msg("best"))]
    if used is not None:
        # Translators: marks the threshold that was used on a chart.
        series.append(Series((used, used), _UNIT, "guide", "neutral", msg("used")))
    caption = msg(
        "{metric} peaks at {score}, at a threshold of {threshold}. A threshold picked on test data "
        "flatters: choose it on other data.",
        metric=label,
        score=decimal(peak),
        threshold=formatted(at, ".3g"),
    )
    limits = _UNIT if evaluation.settings.probabilities else None
    return Plot(Axis(msg("Threshold"), limits), Axis(label, _UNIT), tuple(series), caption)
