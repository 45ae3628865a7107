"""Facts about a run that the user attaches to its result, such as a commit or a learning rate."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from reporter._core.errors import InputError

Scalar: TypeAlias = str | int | float | bool | None
Info: TypeAlias = Mapping[str, Scalar]

# The keys that place a result in a study.
DATASET, SEED, STEP = "dataset", "seed", "step"


def checked_info(given: Any) -> dict[str, Scalar]:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise InputError(f"info is a {type(given).__name__}. Pass a dict, such as {{'seed': 0}}.")
    return {str(key): _scalar(str(key), value) for key, value in given.items()}


def shared_info(infos: Sequence[Info]) -> dict[str, Scalar]:
    """The keys on which all agree."""
    first, *others = infos
    return {
        key: value
        for key, value in first.items()
        if all(key in each and each[key] == value for each in others)
    }


def natural_order(value: Scalar) -> tuple[list[str | int], str]:
    """A sort key by which run2 comes before run10."""
    words = re.split(r"([0-9]{1,18})", str(value).casefold())
    return [int(word) if place % 2 else word for place, word in enumerate(words)], str(value)


def _scalar(key: str, value: Any) -> Scalar:
    value = value.item() if getattr(value, "ndim", None) == 0 else value
    if not isinstance(value, Scalar) or (isinstance(value, float) and not math.isfinite(value)):
        raise InputError(
            f"info[{key!r}] is {value!r:.40}. Give a string, a finite number, True, False or None."
        )
    if key in (SEED, STEP) and re.fullmatch(r"-?[0-9]{1,18}(\.0)?", str(value)):
        return int(str(value).removesuffix(".0"))
    return value
