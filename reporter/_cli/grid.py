"""Each predictions file's place in an experiment: its system, dataset, seed and step."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

from reporter._cli.fields import fields_in, filled, matches, without_fields
from reporter._cli.naming import system_names
from reporter._core.errors import InputError
from reporter._core.info import DATASET, SEED, STEP, Info, checked_info, natural_order
from reporter._engine.dask.paths import without_wildcards

SYSTEM = "system"
_SEED_NUMBER = re.compile(r"(?i)(?<![a-z])(seed|opt|trial)([-_=]?)[0-9]+(?![0-9a-z])")


@dataclass(frozen=True)
class Run:
    path: str
    system: str
    values: dict[str, str]  # of the path's fields, as spelled there
    info: Info

    def filled(self, path: str) -> str:
        return filled(path, self.values)


def runs_of(paths: Sequence[str], names: Sequence[str] | None, info: Sequence[str] | None) -> list[Run]:
    """In the order of the paths; within a path with fields, in natural order."""
    shared = _settings(info or ())
    unnamed = [path for path in paths if SYSTEM not in fields_in(path)]
    if names and not unnamed:
        raise InputError("--name cannot rename systems that a {system} field names. Leave it out.")
    stems = [without_wildcards(without_fields(path)) for path in unnamed]
    given = iter(system_names(stems, names) if unnamed else ())
    runs: list[Run] = []
    for pattern in paths:
        name = next(given) if pattern in unnamed else ""
        if twice := [key for key in fields_in(pattern) if key in shared]:
            raise InputError(f"{twice[0]} is both a field of {pattern} and a key of --info. Keep one.")
        found = [_run(path, name, values, shared) for path, values in matches(pattern).items()]
        runs += sorted(found, key=lambda run: [natural_order(value) for value in _place(run)])
    _refuse_twins(runs)
    return runs


def makes_study(runs: Sequence[Run]) -> bool:
    fields = {name for run in runs for name in run.values}
    return bool({DATASET, STEP} & fields) or (SEED in fields and len({run.system for run in runs}) == 1)


def _run(path: str, name: str, values: dict[str, str], shared: dict[str, str]) -> Run:
    printable = {key: value.encode(errors="replace").decode() for key, value in values.items()}
    return Run(path, printable.pop(SYSTEM, name), values, checked_info(shared | printable))


def _place(run: Run) -> tuple[str | int | float | None, ...]:
    return run.system, *(run.info.get(key) for key in (DATASET, STEP, SEED))


def _settings(pairs: Sequence[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not (key and equals) or key in found:
            raise InputError(
                f"--info {pair} is not a new KEY=VALUE. Give each key once, as in --info lr=3e-5."
            )
        found[key] = value
    return found


def _refuse_twins(runs: Sequence[Run]) -> None:
    seen: dict[tuple[object, ...], Run] = {}
    for run in runs:
        if (first := seen.setdefault(_place(run), run)) is not run:
            raise InputError(
                f"{first.path} and {run.path} have the same system, dataset, seed and step. Put what tells "
                "them apart in a {system}, {dataset}, {seed} or {step} field."
            )


def suggest_seed_field(runs: Sequence[Run]) -> None:
    paths = [run.path for run in runs if not run.values]
    patterns = [_SEED_NUMBER.sub(r"\1\2{seed}", path) for path in dict.fromkeys(paths)]
    if len(set(patterns)) < len(patterns):
        quoted = " ".join(f"'{pattern}'" for pattern in dict.fromkeys(patterns))
        warnings.warn(
            "Some files differ only by a seed number, yet each is compared as a system of its own. To treat "
            f"them as runs of one system, name them as {quoted}.",
            stacklevel=1,
        )
