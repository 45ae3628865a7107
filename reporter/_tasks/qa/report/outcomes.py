"""The split into exact, partial and wrong answers, and the moves between them."""

from typing import TypeAlias

import numpy as np

from reporter._core.arrays import Ints
from reporter._core.wording import counted, decimal, percent, quoted, shortened
from reporter._document import cells
from reporter._document.blocks import Block, Cell, Column, Number, Paragraph, Row, Table
from reporter._document.charts import Axis, Histogram, HistogramSeries, Tone
from reporter._document.text import with_names
from reporter._tasks.qa.score.evaluation import QAEvaluation
from reporter._tasks.qa.score.outcomes import Outcome

_Rows: TypeAlias = tuple[tuple[Cell, ...], ...]

GRADES = ("Exact", "Partial", "Wrong")
_TONES: tuple[Tone, ...] = ("good", "neutral", "bad")
# Each outcome's grade and description.
OUTCOMES = {
    Outcome.EXACT: (0, "equals an answer"),
    Outcome.RIGHTLY_ABSTAINED: (0, "abstained, rightly"),
    Outcome.TOO_LONG: (1, "the answer and more"),
    Outcome.TOO_SHORT: (1, "only part of the answer"),
    Outcome.OVERLAPPING: (1, "overlaps the answer"),
    Outcome.NO_OVERLAP: (2, "no token in common"),
    Outcome.WRONGLY_ABSTAINED: (2, "abstained, though there is an answer"),
    Outcome.WRONGLY_ANSWERED: (2, "answered an unanswerable question"),
    Outcome.MISSING: (2, "no prediction"),
}
_F1_BANDS = ("0–25", "25–50", "50–75", "75–100")


def described(outcome: Outcome) -> str:
    grade, description = OUTCOMES[outcome]
    return f"{GRADES[grade]}: {description}"


def grades(evaluation: QAEvaluation) -> Ints:
    return np.array([OUTCOMES[outcome][0] for outcome in Outcome])[evaluation.outcomes]


def split_blocks(evaluation: QAEvaluation) -> list[Block]:
    grade, f1 = grades(evaluation), evaluation.column("f1")
    counts, partial = np.bincount(grade, minlength=3), f1[grade == 1]
    shares = [percent(count / len(grade)) for count in counts]
    caption = f"{shares[0]} exact, {shares[1]} partial and {shares[2]} wrong."
    chart: Block = Histogram(Axis("Answer"), Axis("Questions"), GRADES, (_series(counts, _TONES),), caption)
    if len(partial):
        bands = np.bincount(np.minimum(partial * 4 + 1e-9, 3).astype(int), minlength=4)
        credit = decimal(100 * partial.sum() / len(f1), 1)
        caption = f"Partial answers add {credit} to F1 and nothing to exact match."
        series = _series(bands, ("neutral",) * 4)
        chart = Row(
            (
                chart,
                Histogram(Axis("F1 of partial answers"), Axis("Questions"), _F1_BANDS, (series,), caption),
            )
        )
    return [chart, outcome_table(evaluation)]


def outcome_table(evaluation: QAEvaluation) -> Table:
    size, scores = len(evaluation), evaluation.item_scores
    counts = _counts(evaluation)
    losses = [
        np.bincount(evaluation.outcomes, 1 - scores[key], len(Outcome)) for key in ("exact_match", "f1")
    ]
    rows: _Rows = tuple(
        (
            described(outcome),
            cells.count(counts[outcome]),
            cells.share(counts[outcome] / size),
            *(cells.number(100 * loss[outcome] / size, 1) for loss in losses),
        )
        for outcome in Outcome
        if counts[outcome]
    )
    columns = (cells.words("Outcome"), *map(Column, ("Questions", "Share", "EM lost", "F1 lost")))
    return Table(columns, rows, "The points lost add up to 100 minus each score.", sortable=False)


def abstention_blocks(evaluation: QAEvaluation) -> list[Block]:
    answerable, abstained = evaluation.answerable, evaluation.column("abstained")
    answered = ~abstained & ~evaluation.column("missing")
    rows: _Rows = tuple(
        (
            title,
            *(cells.count((among & which).sum()) for which in (among, answered, abstained)),
            *(
                cells.score(evaluation.metric(key), values[among].mean())
                for key, values in evaluation.item_scores.items()
            ),
        )
        for title, among in (("Answerable", answerable), ("Unanswerable", ~answerable))
        if among.any()
    )
    titles = ("Questions", "Answered", "Abstained", "Exact match", "F1")
    caption = f"A system that always abstained would score {decimal(100 * (~answerable).mean(), 1)} overall."
    return [Table((cells.words("Kind"), *map(Column, titles)), rows, caption, sortable=False)]


def move_blocks(baseline: QAEvaluation, system: QAEvaluation) -> list[Block]:
    moves = np.bincount(grades(baseline) * 3 + grades(system), minlength=9).reshape(3, 3)
    old, new = baseline.context.name, system.context.name
    sentence = (
        f"{quoted(new)} gets {counted(int(moves[1:, 0].sum()), 'answer')} exactly right that {quoted(old)} "
        f"did not, and loses {moves[0, 1:].sum():,} that were exact."
    )
    rows: _Rows = tuple(
        (
            f"Was {GRADES[before].lower()}",
            *(
                Number(
                    int(count),
                    f"{count:,}",
                    cells.tone_of(before - after) if count and before != after else None,
                )
                for after, count in enumerate(row)
            ),
        )
        for before, row in enumerate(moves)
    )
    columns = (cells.words("Baseline"), *(Column(f"Now {grade.lower()}") for grade in GRADES))
    series = (
        _series(moves.sum(axis=1), ("neutral",) * 3, shortened(old, 30)),
        _series(moves.sum(axis=0), ("good",) * 3, shortened(new, 30)),
    )
    chart = Histogram(Axis("Answer"), Axis("Questions"), GRADES, series)
    matrix = Table(
        columns, rows, "Questions below the diagonal improved; those above it got worse.", sortable=False
    )
    return [Paragraph(with_names(sentence)), Row((chart, matrix)), _outcome_changes(baseline, system)]


def _outcome_changes(baseline: QAEvaluation, system: QAEvaluation) -> Table:
    rows: _Rows = tuple(
        (
            described(outcome),
            cells.count(before),
            cells.count(after),
            cells.number(after - before, 0, signed=True),
        )
        for outcome, before, after in zip(Outcome, _counts(baseline), _counts(system), strict=True)
        if before or after
    )
    names = (shortened(each.context.name, 24) for each in (baseline, system))
    return Table((cells.words("Outcome"), *map(Column, names), Column("Change")), rows, sortable=False)


def _counts(evaluation: QAEvaluation) -> Ints:
    return np.bincount(evaluation.outcomes, minlength=len(Outcome))


def _series(counts: Ints, tones: tuple[Tone, ...], label: str = "") -> HistogramSeries:
    return HistogramSeries(tuple(counts.tolist()), tuple(f"{count:,}" for count in counts), tones, label)
