"""A report on any number of results and comparisons."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd

from reporter._api.authored import content_of
from reporter._api.comparison import Comparison
from reporter._api.presentable import Presentable
from reporter._api.results import Result
from reporter._api.reviewing import options_of, review_of
from reporter._api.study import Study
from reporter._core.errors import InputError
from reporter._core.wording import counted
from reporter._document.authored import Authored
from reporter._document.blocks import Notes
from reporter._document.review import Review

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Item: TypeAlias = Result | Comparison | Study
Member: TypeAlias = "Item | str | Figure | pd.DataFrame"


class Report(Presentable):
    """Results, comparisons and studies of any tasks as one review, with a summary page for several.

    Args:
        items: What to show, in order. Markdown strings, matplotlib figures and DataFrames may stand among
            the results. A dict gives the items titles.
        title: Replaces the title made from the systems' names.
        author: Shown under the title.
        notes: Markdown. Raw HTML stays text, and images are not loaded.
        by: The columns to slice by. By default, all that make useful slices.
        examples: Examples per group. 0 leaves all item text and n-grams out of every output.
        max_rows: The most rows in a table. Every cut is stated.
        paper: "A4" or "Letter".
        browse: The most items of each result that the HTML file holds for its explorer. 0 leaves it out.
        detail: "brief" is one page for each item, and "full" adds every score and definition to "standard".
        lang: "en" or "zh". By default, the environment's REPORTER_LANG, else "en".
    """

    __module__ = "reporter"

    def __init__(
        self,
        items: Item | Iterable[Member] | Mapping[str, Member],
        *,
        title: str | None = None,
        author: str | None = None,
        notes: str | None = None,
        by: str | Sequence[str] | None = None,
        examples: int = 3,
        max_rows: int = 25,
        paper: str = "A4",
        detail: str = "standard",
        browse: int = 2000,
        lang: str | None = None,
    ) -> None:
        given = [items] if isinstance(items, Item) else items
        entries = [*given.items()] if isinstance(given, Mapping) else [("", item) for item in given]
        if not any(isinstance(item, Item) for _, item in entries):
            raise InputError(
                "A report needs a list of results, comparisons or studies. Pass Report([result])."
            )
        self._members: list[Item] = []
        titles, authored = [], []
        for number, (key, item) in enumerate(entries, 1):
            if isinstance(item, Item):
                self._members.append(item)
                titles.append(str(key))
            else:
                authored.append(Authored(content_of(item, number), str(key), len(self._members)))
        self._own_review = review_of(
            [item._subject for item in self._members],
            titles if isinstance(items, Mapping) else [],
            authored,
            title=title,
            author=author,
            notes=notes,
            by=by,
            examples=examples,
            max_rows=max_rows,
            paper=paper,
            detail=detail,
            browse=browse,
            lang=lang,
        )

    @property
    def _items(self) -> Sequence[Item]:
        return self._members

    def _review(self, options: Mapping[str, Any]) -> Review:
        own = self._own_review
        if not options:
            return own
        subjects = [item._subject for item in self._members]
        return review_of(subjects, own.chapter_titles, own.authored, **options_of(own) | dict(options))

    def __reduce__(self) -> tuple[Any, ...]:
        own = self._own_review
        entries = own.in_order(self._members, lambda each: each.content)
        values = [item.markdown if isinstance(item, Notes) else item for _, item in entries]
        titled = dict(zip((title for title, _ in entries), values, strict=True))
        return _rebuilt, (titled if own.chapter_titles else values, options_of(own))

    def __repr__(self) -> str:
        return f"<Report of {counted(len(self._items), 'item')}>"


def _rebuilt(items: Sequence[Member] | Mapping[str, Member], options: Mapping[str, Any]) -> Report:
    return Report(items, **options)
