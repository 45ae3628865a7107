"""The items behind a finding."""

from typing import Any

import numpy as np

from reporter._core.arrays import Bools, Floats, Ints
from reporter._core.evaluation import Evaluation
from reporter._messages import Message, listed, msg, percent, shortened


def ranked(mask: Bools, strength: Floats | Ints) -> Ints:
    """The rows of the mask, strongest first."""
    rows = np.flatnonzero(mask)
    return rows[np.argsort(-strength[rows], kind="stable")]


def leading(rows: Ints) -> tuple[int, ...]:
    return tuple(rows.tolist())


def named(evaluation: Evaluation[Any], rows: Ints) -> Message:
    """The first few items by name, such as "segments 4, 9 and 12 more"."""
    names = [shortened(evaluation.item_name(row), 30) for row in rows[:3]]
    shown = 3 if sum(map(len, names)) < 30 else 1
    return evaluation.unit.named(listed(names, shown, len(rows)), len(rows))


def portion(evaluation: Evaluation[Any], count: int) -> Message:
    """A number of items with their share, such as "86 segments (8.6%)"."""
    # Translators: "86 segments (8.6%)".
    return msg(
        "{items} ({share})", items=evaluation.unit.counted(count), share=percent(count / len(evaluation))
    )
