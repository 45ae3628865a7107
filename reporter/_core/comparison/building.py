"""Make contrasts from results, alone or as the datasets of a study."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from reporter._core.comparison.contrast import Contrast
from reporter._core.comparison.pairing import paired_runs
from reporter._core.errors import InputError
from reporter._core.evaluation import Evaluation
from reporter._core.findings import Checks
from reporter._core.stats.resampling import check_resampling
from reporter._core.wording import listed, quoted


def contrast_of(
    runs: Mapping[str, Sequence[Evaluation[Any]]],
    checks: Checks,
    *,
    baseline: str | None = None,
    primary: str | Iterable[str] | None = None,
    resamples: int = 1000,
    seed: int = 0,
) -> Contrast:
    check_resampling(resamples, seed)
    name = baseline_among(list(runs), baseline)
    contrast = Contrast(paired_runs(runs), name, int(resamples), int(seed), checks, primary_keys(primary))
    usable = [key for key in contrast.keys if contrast.metric(key).higher_is_better is not None]
    for key in contrast.chosen:
        if key not in usable:
            cause = "is neither better when higher nor when lower" if key in contrast.keys else ""
            raise InputError(
                f"primary (--primary) {quoted(key)} {cause or 'is not a score that every system has'}. "
                f"Choose from {listed(usable, 40)}."
            )
    return contrast


def baseline_among(systems: Sequence[str], baseline: str | None) -> str:
    name = systems[0] if baseline is None else str(baseline)
    if name not in systems:
        raise InputError(
            f"baseline (--baseline) {quoted(baseline)} is not one of the systems. Choose from "
            f"{listed([quoted(each) for each in systems], 12)}."
        )
    return name


def primary_keys(primary: str | Iterable[str] | None) -> tuple[str, ...]:
    if primary is None:
        return ()
    keys = primary if isinstance(primary, Iterable) and not isinstance(primary, str) else [primary]
    if not (distinct := tuple(dict.fromkeys(map(str, keys)))):
        raise InputError("primary is empty. Name a score, or leave it out.")
    return distinct


def corrected_together(contrasts: Sequence[Contrast]) -> list[Contrast]:
    """The same contrasts, with Holm's correction over the tests of all of them. This runs the tests."""
    total = sum(each.tests for each in contrasts)
    # The permutation test must know the number of tests first, to give p finely enough.
    sized = [replace(each, other_p_values=(math.nan,) * (total - each.tests)) for each in contrasts]
    corrected = []
    for own in sized:
        others = tuple(p for each in sized if each is not own for p in each.p_values.values())
        corrected.append(replace(own, other_p_values=others))
        vars(corrected[-1]).update(vars(own) | {"other_p_values": others})  # keeps the cached tests
    return corrected
