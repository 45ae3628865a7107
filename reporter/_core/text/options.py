"""Options that name one of a few conventions."""

from collections.abc import Sequence

from reporter._core.errors import InputError


def checked_choice(option: str, value: object, choices: Sequence[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        flag = "--" + option.replace("_", "-")
        allowed = f"{', '.join(choices[:-1])} or {choices[-1]}"
        raise InputError(f"{option} ({flag}) is {value!r}, which is unknown. Choose {allowed}.")
    return value
