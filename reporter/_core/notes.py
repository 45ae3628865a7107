"""Merge the notes of several partitions or results by their templates and counts."""

from collections.abc import Hashable, Sequence
from dataclasses import fields, is_dataclass, replace
from functools import reduce
from typing import Any

from reporter._core.errors import InputError
from reporter._core.findings import Observation
from reporter._messages import Message
from reporter._messages.message import COUNT

_SUMMED_EVIDENCE = (COUNT, "fractional_grades")


def merged_notes(
    by_part: Sequence[Sequence[Observation]], sizes: Sequence[int], predicted: int | None = None
) -> tuple[Observation, ...]:
    """One note for those that differ only in the field `count` and in fields named `first…`.

    `sizes` are the parts' numbers of items. If the parts are partitions of one input, `predicted` is how many
    of them have predictions: a note about all rows then needs all of those.
    """
    groups: dict[Hashable, list[tuple[Observation, int]]] = {}
    for notes, size in zip(by_part, sizes, strict=True):
        for note in notes:
            groups.setdefault((note.code, _wording((note.lead, note.detail))), []).append((note, size))
    whole = []
    for group in groups.values():
        first = group[0][0]
        if not first.of_all_rows or len(group) >= (predicted or 0):
            whole.append(_total(group, sum(sizes)))
        elif first.error_if_partial:
            raise InputError(first.error_if_partial)
    return tuple(whole)


def _total(group: Sequence[tuple[Observation, int]], items: int) -> Observation:
    notes = [note for note, _ in group]
    words = [(note.lead, note.detail) for note in notes]
    if _added(words[0], words[0]) == words[0]:  # it counts nothing
        return notes[0]
    lead, detail = reduce(_added, words)
    evidence = {
        key: sum(note.evidence[key] for note in notes) if key in _SUMMED_EVIDENCE else value
        for key, value in notes[0].evidence.items()
    }
    stake = sum(note.stake * size for note, size in group) / items
    return replace(notes[0], lead=lead, detail=detail, evidence=evidence, stake=stake)


def _is_summed(message: Message) -> bool:
    """A count that only picks the plural, or ends a list ("and 4 more"), is not a count of items."""
    return "{count}" in (message.plural or message.template) and "members" not in message.args


def _may_differ(message: Message, name: str) -> bool:
    return name.startswith("first") or (name == COUNT and "members" not in message.args)


def _wording(text: Any) -> Hashable:
    """The templates and every value that must be equal for two notes to merge."""
    if isinstance(text, Message):
        names = [name for name in text.args if not _may_differ(text, name)]
        return text.template, *((name, _wording(text.args[name])) for name in names)
    if is_dataclass(text):
        return tuple(_wording(getattr(text, each.name)) for each in fields(text))
    return tuple(map(_wording, text)) if isinstance(text, tuple) else text


def _added(text: Any, other: Any) -> Any:
    """The first of two texts with the same wording, with the counts of both."""
    if isinstance(text, Message):
        names = [name for name in text.args if not _may_differ(text, name)]
        total = {COUNT: text.count + other.count} if _is_summed(text) else {}
        return text.given(**total, **{name: _added(text.args[name], other.args[name]) for name in names})
    if is_dataclass(text) and not isinstance(text, type):
        names = [each.name for each in fields(text)]
        return replace(text, **{name: _added(getattr(text, name), getattr(other, name)) for name in names})
    return tuple(map(_added, text, other)) if isinstance(text, tuple) else text
