"""Generated text in the explorer: segments by score and length, and BLEU at other output lengths."""

import numpy as np

from reporter._core.arrays import Bools
from reporter._core.text.brevity import brevity_penalty
from reporter._document.blocks import Card, Scorecard
from reporter._document.views import Control
from reporter._messages import decimal, msg
from reporter._tasks.generation.report.bleu import length_ratio, points
from reporter._tasks.generation.score.evaluation import GenerationEvaluation

_PERCENTS = range(50, 151, 2)


def length_control(evaluation: GenerationEvaluation) -> Control:
    length, closest = evaluation.column("length"), evaluation.column("closest_length")

    def figures(step: int, mask: Bools) -> Scorecard:
        bleu = (evaluation if mask.all() else evaluation.bare.take(np.flatnonzero(mask))).bleu
        actual = length_ratio(bleu)
        supposed = actual * _PERCENTS[step] / 100
        penalty = float(brevity_penalty(np.array([supposed]))[0])
        values = (
            (msg("What-if BLEU"), points(bleu.geometric_mean[0] * penalty), points(bleu.score[0])),
            (msg("Brevity penalty"), decimal(penalty), decimal(bleu.penalty[0])),
            (msg("Length ratio"), decimal(supposed), decimal(actual)),
        )
        cards = tuple(Card(label, value, msg("actual {value}", value=real)) for label, value, real in values)
        caption = msg(
            "A what-if on {items}, with every n-gram precision as it is now. Real added words seldom match "
            "as well.",
            items=evaluation.unit.counted(np.count_nonzero(mask)),
        )
        return Scorecard(cards, caption)

    return Control(
        "length",
        msg("Output length"),
        [f"{share}%" for share in _PERCENTS],
        _PERCENTS.index(100),
        lambda label: msg("Shorter than the reference at {share} of its length", share=label),
        lambda step: length * (_PERCENTS[step] / 100) < closest,
        figures,
    )
