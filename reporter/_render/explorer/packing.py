"""What the HTML file holds for its explorer: some or all items, and the counts of the whole test set."""

import base64
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reporter._core.arrays import Ints
from reporter._document.composer import Layout
from reporter._messages import Text, msg, msgn, sentences
from reporter._render.explorer import entries, words
from reporter._render.explorer.groups import Members, gaps, grouped
from reporter._render.explorer.index import Index

_FILE_BYTES = 1_900_000  # at the default `browse`; a larger one allows more in proportion
_LEAST_BYTES = 500_000  # for the explorers, however large the report is
_ITEMS_SHARE = 0.7
_MOST_NUMBERS = 1_500_000  # in the groups, so that a click is answered at once
_EACH_LINK = 5  # items, before the rest are chosen
_BATCH = 250


@dataclass(frozen=True)
class Packed:
    data: dict[str, Any]  # for the script
    note: Text  # how much item text it holds


def packed(indexes: Sequence[Index], report_bytes: int) -> Packed:
    browse = indexes[0].explorer.composer.layout.browse
    room = max(_FILE_BYTES - report_bytes, _LEAST_BYTES) * max(browse / Layout.browse, 1) * 3 / 4  # base64
    blobs, held, with_text = {}, 0, 0
    # Small test sets go first, and leave what they do not need to the large ones.
    for done, index in enumerate(sorted(indexes, key=lambda index: index.size)):
        blobs[index], rows = _pack(index, browse, int(room / (len(indexes) - done)))
        room -= len(blobs[index])
        held += len(rows)
        with_text += int(np.any([system.text_kept[rows] for system in index.explorer.systems], axis=0).sum())
    data = {**words.setup(indexes), "packed": [base64.b64encode(blobs[index]).decode() for index in indexes]}
    return Packed(data, _note(held, with_text, sum(index.size for index in indexes)))


def _note(held: int, with_text: int, total: int) -> Text:
    texts = msgn(
        "The file holds the text of {count} item.", "The file holds the text of {count} items.", with_text
    )
    part = msg("It can show {held} of {total}, mistakes first, and counts them all.", held=held, total=total)
    return sentences(
        texts if with_text else msg("The file holds no item text."), part if held < total else ""
    )


def _pack(index: Index, browse: int, room: int) -> tuple[bytes, Ints]:
    keys = (*index.facets, *index.subsets, *index.controls)
    members = {key: [index.members(key, code) for code in range(len(index.labels(key)))] for key in keys}
    wanted, known = _most_wanted(index, members)
    rows, header, items = _items(index, wanted[:browse], int(room * _ITEMS_SHARE))
    place = np.full(index.size, -1)
    place[rows] = np.arange(len(rows))
    held = {key: [(at := place[each])[at >= 0] for each in values] for key, values in members.items()}
    complete = {
        key: [code for code, each in enumerate(values) if len(each) == len(held[key][code])]
        for key, values in members.items()
    }
    everything = np.ones(index.size, dtype=bool)
    data = {
        "outline": words.outline(index, entries.key_of(index.explorer), len(rows)),
        "header": header,
        "items": items,
        "orders": [
            (at := place[index.ordered(order)])[at >= 0].tolist() for order in range(len(index.orders))
        ],
        "members": {key: [*map(gaps, values)] for key, values in held.items()},
        "complete": complete,
        "groups": None,
        "known": known if len(rows) < index.size else {},
        "figures": {
            key: [entries.figures(control, step, everything) for step in range(len(control.labels))]
            for key, control in index.controls.items()
        },
    }
    if len(rows) == index.size:
        return _compressed(data), rows
    # A subset that the file holds whole is counted from its items.
    counted = {
        key: values for key, values in members.items() if key not in index.subsets or not complete[key]
    }
    spare, most = max(room - len(_compressed(data)), room // 10), _MOST_NUMBERS
    while (size := len(_compressed(groups := grouped(index.size, counted, most)))) > spare and groups[
        "members"
    ]:
        numbers = len(groups["sizes"]) + sum(
            len(each) for values in groups["members"].values() for each in values
        )
        most = int(0.9 * numbers * spare / size)
    return _compressed(data | {"groups": groups}), rows


def _most_wanted(index: Index, members: Members) -> tuple[Ints, dict[str, int]]:
    """All rows, and each link's count. The worst item of each value and link leads, then its second worst."""
    worst_first = index.ordered(0)
    rank = np.argsort(worst_first)

    def worst(rows: Ints) -> Ints:
        ranks = rank[rows]
        return np.sort(np.partition(ranks, _EACH_LINK)[:_EACH_LINK] if len(ranks) > _EACH_LINK else ranks)

    picks, known = [], {}
    for filters in index.linked:
        rows = index.rows(filters)
        known[_json(filters)] = len(rows)
        picks.append(worst(rows))
    values = [worst(rows) for key, facet in index.facets.items() if facet.listed for rows in members[key]]
    subsets = [worst(members[key][0]) for key, subset in index.subsets.items() if subset.label]
    for key in index.controls:
        known |= {_json([(key, step)]): len(rows) for step, rows in enumerate(members[key])}
    turns = [
        each[turn] for turn in range(_EACH_LINK) for each in (*subsets, *values, *picks) if turn < len(each)
    ]
    return worst_first[pd.unique(np.concatenate([np.array(turns, dtype=int), np.arange(index.size)]))], known


def _items(index: Index, wanted: Ints, room: int) -> tuple[Ints, str, list[tuple[str, str, str]]]:
    """As many of the wanted items as there is room for, and the header of their CSV lines."""
    header, *lines = entries.csv_lines(index.explorer, wanted)
    searched = index.searched(wanted)
    items: list[tuple[str, str, str]] = []
    used, count = 0, min(len(wanted), 10)
    while count > 0:
        batch = slice(len(items), len(items) + count)
        drawn = [
            *zip(entries.entries(index.explorer, wanted[batch]), lines[batch], searched[batch], strict=True)
        ]
        used += len(_compressed(drawn))
        items += drawn
        # Half of what seems to fit, since later items may be longer.
        count = min(len(wanted) - len(items), _BATCH, (room - used) * len(items) // used // 2)
    return wanted[: len(items)], header, items


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _compressed(value: Any) -> bytes:
    return zlib.compress(_json(value).encode(errors="replace"))
