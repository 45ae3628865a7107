"""The explorer's tabs for generated text."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from reporter._core.arrays import Bools
from reporter._core.text.rows import ranked
from reporter._core.wording import counted, decimal, quoted
from reporter._document.blocks import Card, Paragraph, Scorecard
from reporter._document.text import with_names
from reporter._document.views import Choice, Drawing, Slider, State, View
from reporter._tasks.generation.report.bleu import brevity_curve, length_ratio, points
from reporter._tasks.generation.report.phrases import most, sample_rows, written
from reporter._tasks.generation.score.bleu import brevity_penalty
from reporter._tasks.generation.score.evaluation import GenerationEvaluation

_ORDER, _NGRAM, _LENGTH = "Order", "N-gram", "Output length, %"
_OFFERED = 100
_SAMPLE_TOKENS = 300_000


def ngram_view(evaluation: GenerationEvaluation) -> View:
    # Tokenized once, here, so that no action has to.
    corpus, rows = evaluation.corpus(), sample_rows(evaluation, _SAMPLE_TOKENS)
    sample = corpus if len(rows) == len(evaluation) else evaluation.take(rows).corpus()
    orders = [(f"{order}-grams", order) for order in range(1, max(evaluation.settings.orders, 4) + 1)]

    @cache
    def most_missed(order: int) -> Sequence[tuple[str, str]]:
        counts = sample.ngram_counts(order)
        return [
            (written(phrase), phrase) for phrase in counts.phrases(most(counts.missing, _OFFERED)).to_pylist()
        ]

    def draw(state: State, mask: Bools) -> Drawing:
        if state[_NGRAM] is None:
            return Drawing((Paragraph(f"The output misses no {state[_ORDER]}-gram."),))
        expected, missed = corpus.shortfall(state[_NGRAM])
        found = ranked(mask & (missed > 0), missed)
        phrase, times = quoted(written(state[_NGRAM])), counted(int(expected[mask].sum()), "time")
        sentence = (
            f"The references have {phrase} {times}. The output misses {missed[mask].sum():,} of them, in "
            f"{counted(len(found), 'segment')}."
        )
        return Drawing((Paragraph(with_names(sentence)),), found)

    controls = (
        Choice(_ORDER, lambda state: orders),
        Choice(_NGRAM, lambda state: most_missed(state[_ORDER])),
    )
    return View("Missed n-grams", controls, draw)


def length_view(evaluation: GenerationEvaluation) -> View:
    lacking = evaluation.column("closest_length") - evaluation.column("length")

    def draw(state: State, mask: Bools) -> Drawing:
        bleu = (evaluation if mask.all() else evaluation.bare.take(np.flatnonzero(mask))).bleu
        actual = length_ratio(bleu)
        supposed = actual * state[_LENGTH] / 100
        penalty = float(brevity_penalty(np.array([supposed]))[0])
        cards = (
            Card("What-if BLEU", points(bleu.geometric_mean[0] * penalty), f"actual {points(bleu.score[0])}"),
            Card("What-if brevity penalty", decimal(penalty), f"actual {decimal(bleu.penalty[0])}"),
            Card("What-if length ratio", decimal(supposed), f"actual {decimal(actual)}"),
        )
        caption = (
            f"A what-if, not a measurement: the output at {state[_LENGTH]:g}% of its length, with every "
            "n-gram precision as it is now. Real added words seldom match as well."
        )
        curve = brevity_curve(
            {"what-if": supposed, "actual": actual}, "Below are the segments that fall short."
        )
        return Drawing((Scorecard(cards, caption), curve), ranked(mask & (lacking > 0), lacking))

    return View("Output length", (Slider(_LENGTH, 50, 150, 1, 100),), draw)
