"""Why micro and macro F1 differ."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from reporter._core.arrays import Ints
from reporter._core.findings import EVIDENCE_LIMIT, Observation
from reporter._core.wording import counted, decimal, listed, quoted

if TYPE_CHECKING:
    from reporter._tasks.classification.score.evaluation import ClassificationEvaluation

_OVER_PREDICTED = 1.2


def named(evaluation: ClassificationEvaluation, codes: Ints, limit: int = 3) -> str:
    return listed([quoted(evaluation.names[code]) for code in codes[:limit]], limit, len(codes))


def labels_of(evaluation: ClassificationEvaluation, codes: Ints) -> list[object]:
    return [evaluation.names[code] for code in codes[:EVIDENCE_LIMIT]]


def first_rows(rows: Ints) -> tuple[int, ...]:
    return tuple(rows[:EVIDENCE_LIMIT].tolist())


def gap_finding(evaluation: ClassificationEvaluation) -> Observation | None:
    classes = evaluation.breakdown
    if not classes.has_gap:
        return None
    by_size = _by_size(evaluation)
    if by_size and classes.gap_from_sizes / classes.gap >= 0.5:
        return by_size
    return _over_predicted(evaluation) or by_size


def _gap_sentence(evaluation: ClassificationEvaluation) -> str:
    gap = evaluation.breakdown.gap
    lower, higher = ("Macro", "micro") if gap > 0 else ("Micro", "macro")
    return f"{lower} F1 is {decimal(abs(gap))} below {higher} F1"


def _evidence(evaluation: ClassificationEvaluation, places: Ints) -> dict[str, object]:
    classes = evaluation.breakdown
    return {
        "micro_f1": classes.micro,
        "macro_f1": classes.macro,
        "classes": labels_of(evaluation, classes.codes[places]),
        "gap_shares": classes.gap_share[places[:EVIDENCE_LIMIT]].tolist(),
    }


def _by_size(evaluation: ClassificationEvaluation) -> Observation | None:
    classes = evaluation.breakdown
    suspects = classes.suspects
    if not len(suspects):
        return None
    size, opposite = ("small", "large") if classes.gap > 0 else ("large", "small")
    shares, gap = classes.gap_share * np.sign(classes.gap), abs(classes.gap)
    explained, codes = shares[suspects].sum(), classes.codes[suspects]
    if len(suspects) > 2:
        source = f"{len(suspects):,} {size}, weak classes, led by {named(evaluation, codes[:2])}"
    else:
        source = f"the {size}, weak {named(evaluation, codes)}"
    parts = [f"Of that, {decimal(explained)} comes from {source}"]
    biggest = int(shares.argmax())
    if not classes.weak[biggest]:
        name = quoted(evaluation.names[classes.codes[biggest]])
        parts.append(f"the {opposite}, strong {name} adds {decimal(shares[biggest])}")
        explained += shares[biggest]
    if abs(rest := gap - explained) >= 0.0005:
        parts.append(f"other classes {'add' if rest > 0 else 'offset'} {decimal(abs(rest))}")
    return Observation(
        f"check-{size}-classes",
        "warning",
        f"Check {size} classes.",
        f"{_gap_sentence(evaluation)}. {'; '.join(parts)}.",
        _evidence(evaluation, suspects),
        gap,
        first_rows(evaluation.outcomes.rows_of(evaluation.outcomes.missed, codes)),
    )


def _over_predicted(evaluation: ClassificationEvaluation) -> Observation | None:
    classes = evaluation.breakdown
    excess = classes.predicted - classes.support
    sinks = np.flatnonzero((excess > 0) & (classes.predicted >= _OVER_PREDICTED * classes.support))
    if not len(sinks):
        return None
    sinks = sinks[np.argsort(-excess[sinks], kind="stable")]
    worst, code = sinks[0], classes.codes[sinks[0]]
    truth, prediction, _ = evaluation.outcomes.confusions
    sources = truth[prediction == code]
    advice = (
        f"Check why it draws examples from {named(evaluation, sources)}."
        if len(sources)
        else "Check its threshold."
    )
    return Observation(
        "over-predicted",
        "warning",
        f"{quoted(evaluation.names[code])} is over-predicted.",
        f"It is predicted {counted(int(classes.predicted[worst]), 'time')} but occurs "
        f"{counted(int(classes.support[worst]), 'time')}. {_gap_sentence(evaluation)}, mostly through such "
        f"uneven predictions, not class sizes. {advice}",
        _evidence(evaluation, sinks)
        | {"predicted": int(classes.predicted[worst]), "support": int(classes.support[worst])},
        abs(classes.gap),
        first_rows(evaluation.outcomes.rows_of(evaluation.outcomes.added, classes.codes[sinks])),
    )
