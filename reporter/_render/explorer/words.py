"""Every label of the panel. The script fills in the fields that are left as they are written here."""

from collections.abc import Sequence
from typing import Any

from reporter._messages import Text, msg, shortened
from reporter._render.characters import one_line
from reporter._render.explorer.index import Index

PAGE_SIZE = 20
_LABEL_LENGTH = 120
_COUNT, _FILTER, _VALUE = "{count}", "{filter}", "{value}"

_WORDS = {
    "explorer": msg("Explorer"),
    "subject": msg("Result to explore"),
    "copy": msg("Copy link"),
    "copied": msg("Copied"),
    "save": msg("Save as CSV"),
    "close": msg("Close"),
    "back": msg("Back"),
    "search": msg("Search text, labels and ids"),
    "searched": msg("Search: {value}", value=_VALUE),
    "order": msg("Sort"),
    # Translators: a button that unfolds a list.
    "more": msg("{number} more", number=_COUNT),
    "moreFilters": msg("More filters"),
    # Translators: a button that folds a list.
    "fewer": msg("Fewer"),
    "remove": msg("Remove {filter}", filter=_FILTER),
    "removeAll": msg("Remove all filters"),
    "removeToSee": msg("Remove “{filter}” to see {number}", filter=_FILTER, number=_COUNT),
    "empty": msg("Nothing passes all these filters."),
    "uncounted": msg(
        "This file holds only part of the test set, and cannot count this view in the rest. A larger browse "
        "(--browse) holds more."
    ),
    "previous": msg("Previous"),
    "next": msg("Next"),
    "range": msg("{start}–{end} of {total}", start="{start}", end="{end}", total="{total}"),
    "report": msg("Show the report, whose numbers open their items"),
    "working": msg("Writing the report…"),
    "failed": msg("This cannot be shown: {reason}", reason="{reason}"),
}


def setup(indexes: Sequence[Index]) -> dict[str, Any]:
    return {
        "titles": [one_line(index.explorer.title) for index in indexes],
        "pageSize": PAGE_SIZE,
        "words": {name: one_line(text) for name, text in _WORDS.items()},
    }


def outline(index: Index, key: str, held: int) -> dict[str, Any]:
    """`key` is the HTML that explains the marks."""
    unit = index.explorer.evaluation.unit
    words = {
        "count": msg("{shown} of {items}", shown=_COUNT, items=unit.counted(index.size)),
        "found": msg("{shown} of the {items} in this file", shown=_COUNT, items=unit.counted(held)),
        "partly": msg(
            "This file can show and save {shown} of them. A larger browse (--browse) holds more.",
            shown=_COUNT,
        ),
    }
    return {
        "facets": {name: _facet(index, name) for name in (*index.facets, *index.controls, *index.subsets)},
        "orders": [one_line(order.title) for order in index.orders],
        "key": key,
        "words": {name: one_line(text) for name, text in words.items()},
    }


def _facet(index: Index, key: str) -> dict[str, Any]:
    title: Text = ""
    chip: Text = _VALUE
    kind, start = "hidden", 0
    if control := index.controls.get(key):
        title, chip, kind, start = control.title, control.chip(_VALUE), "control", control.start
    elif facet := index.facets.get(key):
        title = facet.title
        chip = msg("{name}: {value}", name=title, value=_VALUE) if facet.titled else _VALUE
        kind = "hidden" if not facet.listed else "ordered" if facet.ordered else "listed"
    labels = [one_line(shortened(label, _LABEL_LENGTH)) for label in index.labels(key)]
    return {"title": one_line(title), "labels": labels, "chip": one_line(chip), "kind": kind, "start": start}
