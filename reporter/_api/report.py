"""A report on any number of results and comparisons."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from reporter._api.comparison import Comparison
from reporter._api.presentable import Presentable
from reporter._api.results import Result
from reporter._api.reviewing import options_of, review_of
from reporter._api.study import Study
from reporter._core.errors import InputError
from reporter._core.wording import counted
from reporter._document.review import Review

Item: TypeAlias = Result | Comparison | Study


class Report(Presentable):
    """Results, comparisons and studies of any tasks as one review, with a summary page for several.

    Args:
        items: What to show, in the order of the chapters. A dict gives the chapters titles.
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
        items: Item | Iterable[Item] | Mapping[str, Item],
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
        titles = [str(title) for title in items] if isinstance(items, Mapping) else []
        members = items.values() if isinstance(items, Mapping) else items
        self._members = (members,) if isinstance(members, Item) else tuple(members)
        if not self._members or not all(isinstance(item, Item) for item in self._members):
            raise InputError(
                "A report needs a list of results, comparisons or studies. Pass Report([result])."
            )
        self._own_review = review_of(
            [item._subject for item in self._members],
            titles,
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
        subjects = [item._subject for item in self._members]
        return review_of(subjects, own.chapter_titles, **options_of(own) | dict(options)) if options else own

    def __reduce__(self) -> tuple[Any, ...]:
        titles = self._own_review.chapter_titles
        items = dict(zip(titles, self._members, strict=True)) if titles else self._members
        return _rebuilt, (items, options_of(self._own_review))

    def __repr__(self) -> str:
        return f"<Report of {counted(len(self._items), 'item')}>"


def _rebuilt(items: Sequence[Item] | Mapping[str, Item], options: Mapping[str, Any]) -> Report:
    return Report(items, **options)
