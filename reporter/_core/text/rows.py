"""The items behind a finding."""

from typing import Any

import numpy as np

from reporter._core.arrays import Bools, Floats, Ints
from reporter._core.evaluation import Evaluation
from reporter._core.findings import EVIDENCE_LIMIT
from reporter._core.wording import counted, listed, percent, plural, shortened


def ranked(mask: Bools, strength: Floats | Ints) -> Ints:
    """The rows of the mask, strongest first."""
    rows = np.flatnonzero(mask)
    return rows[np.argsort(-strength[rows], kind="stable")]


def leading(rows: Ints) -> tuple[int, ...]:
    return tuple(rows[:EVIDENCE_LIMIT].tolist())


def named(evaluation: Evaluation[Any], rows: Ints) -> str:
    """For example "segments 4, 9 and 12 more"."""
    names = [shortened(evaluation.item_name(row), 30) for row in rows[:3]]
    shown = 3 if sum(map(len, names)) < 30 else 1
    return f"{plural(evaluation.unit, len(rows))} {listed(names, shown, len(rows))}"


def portion(evaluation: Evaluation[Any], number: int) -> str:
    """For example "86 segments (8.6%)"."""
    return f"{counted(number, evaluation.unit)} ({percent(number / len(evaluation))})"
