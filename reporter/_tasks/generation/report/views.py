"""The explorer's tabs for generated text."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from reporter._core.arrays import Bools
from reporter._core.text.rows import ranked
from reporter._document.blocks import Card, Paragraph, Scorecard
from reporter._document.views import Choice, Drawing, Slider, State, View
from reporter._messages import (
    decimal,
    formatted,
    msg,
    msgn,
    quoted,
    sentences,
)
from reporter._tasks.generation.report.bleu import brevity_curve, length_ratio, points
from reporter._tasks.generation.report.phrases import most, sample_rows, written
from reporter._tasks.generation.score.bleu import brevity_penalty
from reporter._tasks.generation.score.evaluation import GenerationEvaluation
from reporter._tasks.generation.score.metrics import ngrams_of

# Translators: the order of an n-gram is its n.
_ORDER, _NGRAM, _LENGTH = msg("Order"), msg("N-gram"), msg("Output length, %")
_OFFERED = 100
_SAMPLE_TOKENS = 300_000


def ngram_view(evaluation: GenerationEvaluation) -> View:
    # Tokenized once, here, so that no action has to.
    corpus, rows = evaluation.corpus(), sample_rows(evaluation, _SAMPLE_TOKENS)
    sample = corpus if len(rows) == len(evaluation) else evaluation.take(rows).corpus()
    orders = [(ngrams_of(order), order) for order in range(1, max(evaluation.settings.orders, 4) + 1)]

    @cache
    def most_missed(order: int) -> Sequence[tuple[str, str]]:
        counts = sample.ngram_counts(order)
        return [
            (written(phrase), phrase) for phrase in counts.phrases(most(counts.missing, _OFFERED)).to_pylist()
        ]

    def draw(state: State, mask: Bools) -> Drawing:
        if state[_NGRAM] is None:
            return Drawing((Paragraph(msg("The output misses no {order}-gram.", order=state[_ORDER])),))
        expected, missed = corpus.shortfall(state[_NGRAM])
        found = ranked(mask & (missed > 0), missed)
        wanted = msgn(
            "The references have {phrase} {count} time.",
            "The references have {phrase} {count} times.",
            expected[mask].sum(),
            phrase=quoted(written(state[_NGRAM])),
        )
        lacking = msgn(
            "The output misses {missed} of them, in {count} segment.",
            "The output misses {missed} of them, in {count} segments.",
            len(found),
            missed=missed[mask].sum(),
        )
        return Drawing((Paragraph(sentences(wanted, lacking)),), found)

    controls = (
        Choice(_ORDER, lambda state: orders),
        Choice(_NGRAM, lambda state: most_missed(state[_ORDER])),
    )
    return View(msg("Missed n-grams"), controls, draw)


def length_view(evaluation: GenerationEvaluation) -> View:
    lacking = evaluation.column("closest_length") - evaluation.column("length")

    def draw(state: State, mask: Bools) -> Drawing:
        bleu = (evaluation if mask.all() else evaluation.bare.take(np.flatnonzero(mask))).bleu
        actual = length_ratio(bleu)
        supposed = actual * state[_LENGTH] / 100
        penalty = float(brevity_penalty(np.array([supposed]))[0])
        figures = (
            (msg("What-if BLEU"), points(bleu.geometric_mean[0] * penalty), points(bleu.score[0])),
            (msg("What-if brevity penalty"), decimal(penalty), decimal(bleu.penalty[0])),
            (msg("What-if length ratio"), decimal(supposed), decimal(actual)),
        )
        cards = tuple(Card(label, value, msg("actual {value}", value=real)) for label, value, real in figures)
        caption = msg(
            "A what-if, not a measurement: the output at {share}% of its length, with every n-gram precision "
            "as it is now. Real added words seldom match as well.",
            share=formatted(state[_LENGTH]),
        )
        ratios = [(msg("what-if"), supposed), (msg("actual"), actual)]
        curve = brevity_curve(ratios, msg("Below are the segments that fall short."))
        return Drawing((Scorecard(cards, caption), curve), ranked(mask & (lacking > 0), lacking))

    return View(msg("Output length"), (Slider(_LENGTH, 50, 150, 1, 100),), draw)
