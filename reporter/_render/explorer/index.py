"""Finds and counts the items of a view, in the whole test set."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter._core.arrays import Bools, Ints, list_column, to_numpy, unnested
from reporter._core.evaluation import ID, TEXT
from reporter._document.explorer import Explorer
from reporter._document.selection import Subset, Where
from reporter._document.views import Control, Facet
from reporter._messages import Text, capitalized, shortened

Filter: TypeAlias = tuple[str, int]  # a key, and the number of one of its values


@dataclass(frozen=True)
class View:
    """What the panel shows, as the script sends it."""

    explorer: int = 0
    filters: Sequence[Filter] = ()
    search: str = ""
    order: int = 0
    page: int = 0


class Index:
    def __init__(self, explorer: Explorer) -> None:
        self.explorer = explorer
        self.size = len(explorer.evaluation)
        self.facets: dict[str, Facet] = {facet.key: facet for facet in explorer.facets()}
        self.controls: dict[str, Control] = {each.key: each for each in explorer.composer.controls()}
        self.subsets: dict[str, Subset] = {}
        self.orders = explorer.orders()
        self.linked: dict[tuple[Filter, ...], None] = {}  # the report's links, in reading order
        self._subset_keys: dict[int, str] = {}
        self._subset_rows: dict[str, Ints] = {}
        self._sorted: dict[int, Ints] = {}
        self._last_search: tuple[str, Bools] = ("", np.ones(self.size, dtype=bool))

    def link(self, conditions: Sequence[Where | Subset]) -> tuple[Filter, ...]:
        filters = tuple(map(self._filter, conditions))
        self.linked[filters] = None
        return filters

    def _filter(self, condition: Where | Subset) -> Filter:
        if isinstance(condition, Where):
            return condition.facet, condition.code
        key = self._subset_keys.setdefault(id(condition), f"set{len(self.subsets)}")
        self.subsets[key] = condition
        return key, 0

    def labels(self, key: str) -> Sequence[Text]:
        if key not in self.subsets:
            return (self.facets.get(key) or self.controls[key]).labels
        if label := self.subsets[key].label:
            return [label]
        evaluation = self.explorer.evaluation
        name = shortened(evaluation.item_name(self.members(key, 0)[0]), 48)
        return [capitalized(evaluation.unit.named(name))]

    def members(self, key: str, code: int) -> Ints:
        """The rows that pass one filter, in order."""
        if key in self.facets:
            return self.facets[key].members(code)
        if key in self.controls:
            return np.flatnonzero(self.controls[key].failing(code))
        if key not in self._subset_rows:
            given = self.subsets[key].rows
            rows = np.asarray(given() if callable(given) else given)
            self._subset_rows[key] = (
                np.flatnonzero(rows) if rows.dtype == bool else np.unique(rows).astype(int)
            )
        return self._subset_rows[key]

    def rows(self, filters: Sequence[Filter]) -> Ints:
        """The rows that pass every filter, in order."""
        members = sorted((self.members(*each) for each in filters), key=len)
        return reduce(_also_in, members) if members else np.arange(self.size)

    def mask(self, filters: Sequence[Filter], search: str = "") -> Bools:
        mask = np.zeros(self.size, dtype=bool)
        mask[self.rows(filters)] = True
        return mask & self._found(search) if search else mask

    def ordered(self, order: int) -> Ints:
        if order not in self._sorted:
            self._sorted[order] = np.argsort(self.orders[order].values(), kind="stable")
        return self._sorted[order]

    def shown(self, view: View) -> Ints:
        rows = self.ordered(view.order)
        return rows[self.mask(view.filters, view.search)[rows]]

    def searched(self, rows: Ints) -> list[str]:
        """For each of these items, all that the search looks in."""
        found: list[list[str]] = [[] for _ in rows]
        for column in self._texts:
            for texts, text in zip(found, column.take(rows).to_pylist(), strict=True):
                texts.append(text or "")
        for label, members in self._named:
            for place in np.flatnonzero(among(rows, members)).tolist():
                found[place].append(label)
        return ["\n".join(dict.fromkeys(texts)) for texts in found]

    def _found(self, search: str) -> Bools:
        if search != self._last_search[0]:
            found = np.zeros(self.size, dtype=bool)
            for column in self._texts:
                found |= to_numpy(pc.match_substring(column, search, ignore_case=True).fill_null(False))
            for label, members in self._named:
                if search.lower() in label.lower():
                    found[members] = True
            self._last_search = search, found
        return self._last_search[1]

    @cached_property
    def _texts(self) -> list[pa.Array | pa.ChunkedArray]:
        first, *others = self.explorer.systems
        shared = (ID, TEXT, *first.truth_columns)
        columns = [(first, name) for name in (ID, TEXT, *first.text_columns)]
        # A distributed result keeps some texts only, and each system keeps different ones.
        columns += [
            (system, name)
            for system in others
            for name in (TEXT, *system.text_columns)
            if name not in shared or name not in first.items.column_names or first.items[name].null_count
        ]
        return [_as_text(system.items[name]) for system, name in columns if name in system.items.column_names]

    @cached_property
    def _named(self) -> list[tuple[str, Ints]]:
        """Users' own labels, each with its items."""
        return [
            (label, facet.members(code))
            for facet in self.facets.values()
            if facet.listed and not facet.ordered
            for code, label in enumerate(facet.labels)
            if isinstance(label, str)
        ]


def among(rows: Ints, ordered: Ints) -> Bools:
    """Which rows are in a sorted array."""
    if not len(ordered):
        return np.zeros(len(rows), dtype=bool)
    return np.asarray(ordered.take(np.searchsorted(ordered, rows), mode="clip") == rows)


def _also_in(rows: Ints, others: Ints) -> Ints:
    return rows[among(rows, others)]


def _as_text(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if not pa.types.is_nested(column.type):
        return column.cast(pa.large_string())
    values, lengths = unnested(column)
    lists = list_column(_as_text(values).fill_null(""), lengths)
    return pc.binary_join(lists, pa.scalar(" ", pa.large_string()))
