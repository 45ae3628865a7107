"""Put outside scores into a result."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from reporter._core.arrays import Floats, Ints, ratio
from reporter._core.errors import InputError
from reporter._core.evaluation import Evaluation
from reporter._core.outside_score import OutsideScore, range_of
from reporter._messages import listed, quoted

E = TypeVar("E", bound=Evaluation[Any])


def item_totals(values: Floats, item: Ints, items: int) -> tuple[Floats, Ints]:
    """Each item's sum and number of values. Value i belongs to `item[i]`, or to none if that is −1."""
    counted = ~np.isnan(values) & (item >= 0)
    sums = np.bincount(item[counted], values[counted], items).astype(np.float64)
    return sums, np.bincount(item[counted], minlength=items)


def averaged(name: str, values: Floats, item: Ints, items: int) -> OutsideScore:
    """The score that gives each item the mean of its samples."""
    means = ratio(*item_totals(values, item, items), np.nan)
    if np.isnan(means).all():
        raise InputError(f"No item has a value for {quoted(name)}. Fill that column, or leave it out.")
    return OutsideScore(name, means, range_of(values))


def with_added(evaluation: E, scores: Iterable[OutsideScore]) -> E:
    """A score replaces an outside score of the same name."""
    added = {score.name: score for score in scores}
    if taken := [name for name in added if name in evaluation.scores and name not in evaluation.outside]:
        raise InputError(
            f"The result already has a score called {quoted(taken[0])}. Give the added one another name."
        )
    return evaluation.with_outside((evaluation.outside | added).values())


def directed(evaluation: E, lower_is_better: str | Iterable[str]) -> E:
    """The result with these outside scores marked as better when lower."""
    lower = [lower_is_better] if isinstance(lower_is_better, str) else list(lower_is_better)
    if unknown := [name for name in lower if name not in evaluation.outside]:
        names = listed([quoted(name) for name in evaluation.outside], 12)
        remedy = f"Choose from {names}" if names else "Add it with --scores"
        raise InputError(
            f"lower_is_better (--lower-is-better) names {quoted(unknown[0])}, which is not among the given "
            f"scores. {remedy}."
        )
    return evaluation.with_outside(
        replace(score, lower_is_better=True) if name in lower else score
        for name, score in evaluation.outside.items()
    )
