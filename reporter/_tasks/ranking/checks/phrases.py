"""How findings choose and name the queries behind them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from reporter._core.arrays import Floats, Ints
from reporter._core.findings import EVIDENCE_LIMIT
from reporter._core.wording import listed, plural, quoted

if TYPE_CHECKING:
    from reporter._tasks.ranking.score.evaluation import RankingEvaluation


def lacking_relevant(evaluation: RankingEvaluation) -> str:
    level = evaluation.settings.relevance_level
    return (
        f"relevant {evaluation.document}" if level == 1 else f"{evaluation.document} of grade {level} or more"
    )


def named(evaluation: RankingEvaluation, rows: Ints) -> str:
    """As in "queries “a”, “b”, “c” and 4 more"."""
    names = [evaluation.item_name(row) for row in rows[:3]]
    shown = list(map(quoted, names)) if evaluation.has_ids else names
    return f"{plural('query', len(rows))} {listed(shown, total=len(rows))}"


def subject(evaluation: RankingEvaluation, rows: Ints) -> str:
    phrase = named(evaluation, rows)
    return phrase[0].upper() + phrase[1:]


def largest_first(amounts: Floats) -> Ints:
    rows = np.flatnonzero(amounts > 1e-12)
    return rows[np.argsort(-amounts[rows], kind="stable")]


def illustrating(rows: Ints) -> tuple[int, ...]:
    return tuple(rows[:EVIDENCE_LIMIT].tolist())
