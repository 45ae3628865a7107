"""The notes of all pieces, as one machine would have made them for the whole."""

import re
from collections.abc import Sequence
from dataclasses import replace

from reporter._core.errors import InputError
from reporter._core.findings import Observation
from reporter._core.wording import plural

_DOUBT = "doubt"
_COUNT = re.compile(r"(?<![\w“,.])(\d[\d,]*) (question|grade|quer(?:y|ies)|of the values)s?\b")
_COUNTS_IN_EVIDENCE = ("count", "fractional_grades")
# What is said of every query holds for the whole only if it holds for each piece.
_OF_EVERY_QUERY = re.compile(r"(up from \d|down) in every query|lists every query|is sorted best first")
_READ_AS_RANK = " was read as a rank."


def doubt(problem: InputError) -> Observation:
    """An error that counts only if every piece has it."""
    return Observation(_DOUBT, "warning", str(problem), "")


def merged(by_piece: Sequence[Sequence[Observation]], sizes: Sequence[int], voters: int) -> list[Observation]:
    """`voters` is how many of the pieces had any predictions."""
    groups: dict[str, list[tuple[Observation, int]]] = {}
    for notes, size in zip(by_piece, sizes, strict=True):
        for note in notes:
            groups.setdefault(_kind(note), []).append((note, size))
    whole = []
    for group in groups.values():
        first, unanimous = group[0][0], len(group) >= voters
        if first.code == _DOUBT and unanimous:
            raise InputError(first.lead)
        if str(first.lead).endswith(_READ_AS_RANK) and not unanimous:
            raise InputError(
                f"{str(first.lead).removesuffix(_READ_AS_RANK)} counts up like a rank for some queries only. "
                "Name it with --score-col or --rank-col or, in a frame, call it “score” or “rank”."
            )
        if first.code != _DOUBT and (unanimous or not _OF_EVERY_QUERY.search(first.message)):
            whole.append(_added_up(group, sum(sizes)) if _COUNT.search(first.message) else first)
    return whole


def _kind(note: Observation) -> str:
    """Equal for notes that differ only in their count and their first example."""
    if note.code == _DOUBT:
        return note.lead.rpartition(". ")[2]  # the remedy, which names no place
    counting = next((text for text in (note.lead, note.detail) if _COUNT.search(text)), None)
    if counting is not None:
        return _recounted(counting, 2)
    return note.message if _OF_EVERY_QUERY.search(note.message) else note.lead


def _recounted(text: str, total: int) -> str:
    found = _COUNT.search(text)
    if found is None or total == 1:
        return text
    noun = found[2] if found[2] in ("queries", "of the values") else plural(found[2])
    rest = text[found.end() :].replace(" was ", " were ", 1).replace(" has ", " have ", 1)
    return f"{text[: found.start()]}{total:,} {noun}{rest}"


def _added_up(group: Sequence[tuple[Observation, int]], size: int) -> Observation:
    first = group[0][0]
    total = sum(int(_COUNT.findall(note.message)[0][0].replace(",", "")) for note, _ in group)
    return replace(
        first,
        lead=_recounted(first.lead, total),
        detail=_recounted(first.detail, total),
        evidence={
            key: total if key in _COUNTS_IN_EVIDENCE else value for key, value in first.evidence.items()
        },
        stake=sum(note.stake * items for note, items in group) / size,
    )
