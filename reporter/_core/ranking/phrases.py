"""How findings choose and name the queries behind them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from reporter._core.arrays import Floats, Ints
from reporter._core.findings import EVIDENCE_LIMIT
from reporter._core.wording import agreeing, listed, quoted

if TYPE_CHECKING:
    from reporter._core.ranking.evaluation import RankingEvaluation


def lacking_relevant(evaluation: RankingEvaluation) -> str:
    level = evaluation.settings.relevance_level
    return (
        f"relevant {evaluation.document}" if level == 1 else f"{evaluation.document} of grade {level} or more"
    )


def named(evaluation: RankingEvaluation, rows: Ints) -> str:
    names = [evaluation.item_name(row) for row in rows[:3]]
    if evaluation.has_ids:
        return listed([quoted(name) for name in names], total=len(rows))
    return listed([f"no. {name}" for name in names], total=len(rows))


def subject(evaluation: RankingEvaluation, rows: Ints) -> str:
    return f"{agreeing(len(rows), 'Query', 'Queries')} {named(evaluation, rows)}"


def largest_first(amounts: Floats) -> Ints:
    rows = np.flatnonzero(amounts > 1e-12)
    return rows[np.argsort(-amounts[rows], kind="stable")]


def illustrating(rows: Ints) -> tuple[int, ...]:
    return tuple(rows[:EVIDENCE_LIMIT].tolist())
