"""How a field of a task's options appears on the command line."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, Literal


@dataclass(frozen=True)
class Flag:
    """Annotates a field. The flag takes its name, type and default from that field."""

    help: str
    metavar: str | None = None
    each: Callable[[str], Any] | None = None  # reads one member of a list such as 1,5,10
    names: tuple[str, ...] = ()  # where they are not the field's name alone
    panel: Literal["Scoring", "Input"] = "Scoring"
    may_be_file: bool = False  # which no output may then overwrite


EXTRACT = Flag("Take the answer out of free text: number, label or a regular expression.", "HOW")


def flags_of(options: Any) -> dict[str, Flag]:
    """The flags of a dataclass of options, by field."""
    return {
        each.name: note
        for each in fields(options)
        for note in getattr(each.type, "__metadata__", ())
        if isinstance(note, Flag)
    }
