"""Compare systems on one test set."""

from collections.abc import Iterable, Mapping
from typing import ClassVar

import pandas as pd

from reporter._api.presentable import Presentable
from reporter._api.records import findings_of
from reporter._api.results import Result, check_results
from reporter._core.comparison.contrast import Contrast
from reporter._core.comparison.pairing import paired
from reporter._core.comparison.tables import change_rows, changes_by_slice, paired_items
from reporter._core.comparison.verdicts import verdicts
from reporter._core.errors import InputError
from reporter._core.findings import Finding
from reporter._core.slices import required
from reporter._core.stats.resampling import check_resampling
from reporter._core.wording import counted, listed, quoted
from reporter._engine.progress import showing_progress
from reporter._messages import msg
from reporter._storage.files import PathLike
from reporter._tasks.registry import task_named


class Comparison(Presentable):
    """Systems against a baseline on the same items, made by `compare`. Immutable and picklable."""

    __module__ = "reporter"
    _notebook_tables: ClassVar = {"table": msg("Every score against the baseline")}

    def __init__(self, contrast: Contrast, /) -> None:
        self._contrast = contrast

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Each system's verdict, and any slice that got worse although the total did not."""
        with showing_progress("Resampling"):
            return findings_of(verdicts(self._contrast))

    def table(self) -> pd.DataFrame:
        """A row for every score of every system but the baseline.

        `delta` is the change from the baseline, `low` and `high` its 95% interval, and `p_value` the paired
        permutation test's. `p_adjusted` is Holm's over headline scores and systems, and NaN for the rest.
        """
        with showing_progress("Resampling"):
            return pd.DataFrame(change_rows(self._contrast))

    def per_item(self) -> pd.DataFrame:
        """Each system's `per_item()` side by side, under its name.

        Each system but the baseline also has `gain`: above 0 where the item got better, below where worse.
        """
        return paired_items(self._contrast)

    def by(self, column: str) -> pd.DataFrame:
        """`table()` on each slice of a column, with `count`. `p_adjusted` also allows for the slices."""
        with showing_progress("Resampling"):
            return changes_by_slice(self._contrast, required(self._contrast.slicings, column))

    def save(self, path: PathLike, texts: bool = True) -> None:
        """Write a `.result` file for `load`. With `texts=False` it holds no item text."""
        from reporter._storage.archive import save

        save(self._contrast, path, texts=texts)

    @property
    def _subject(self) -> Contrast:
        return self._contrast

    def __repr__(self) -> str:
        contrast = self._contrast
        names = listed([repr(name) for name in contrast.challengers])
        size = counted(len(contrast.baseline), contrast.baseline.unit)
        return f"<Comparison: {names} against {contrast.baseline_name!r} on {size}>"


def compare(
    results: Mapping[str, Result] | Iterable[Result],
    *,
    baseline: str | None = None,
    resamples: int = 1000,
    seed: int = 0,
) -> Comparison:
    """Test two or more systems against a baseline, item by item.

    `results` is a dict by name, or a list of named results. The baseline is the first unless named. Items are
    paired by id; results on different items, truths or settings are refused.
    """
    named = _by_name(results)
    check_resampling(resamples, seed)
    if baseline is not None and str(baseline) not in named:
        raise InputError(
            f"baseline (--baseline) {quoted(baseline)} is not one of the systems. Choose from "
            f"{listed([quoted(name) for name in named], 12)}."
        )
    systems = paired({name: result._evaluation for name, result in named.items()})
    chosen_baseline = next(iter(named)) if baseline is None else str(baseline)
    checks = task_named(systems[0].task).checks
    return Comparison(Contrast(systems, chosen_baseline, int(resamples), int(seed), checks))


def _by_name(results: Mapping[str, Result] | Iterable[Result]) -> dict[str, Result]:
    if isinstance(results, Mapping):
        members = list(results.values())
    else:
        members = [results] if isinstance(results, Result) else list(results)
    check_results(members, "compare")
    if len(members) < 2:
        raise InputError("compare needs two or more results. Pass {'baseline': a, 'new': b}.")
    names = (
        [str(name) for name in results] if isinstance(results, Mapping) else [each.name for each in members]
    )
    if not all(names) or len(set(names)) < len(names):
        raise InputError(
            "Each system needs a name of its own. Pass a dict such as {'baseline': a, 'new': b}."
        )
    return dict(zip(names, members, strict=True))
