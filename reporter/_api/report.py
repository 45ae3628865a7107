"""A report on any number of results and comparisons."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, Literal, TypeAlias

from reporter._api.comparison import Comparison
from reporter._api.presentable import Presentable
from reporter._api.results import Result
from reporter._core.analysis import Analysis
from reporter._core.comparison.contrast import Contrast
from reporter._core.errors import InputError
from reporter._core.slices import required
from reporter._core.wording import counted
from reporter._document.composer import Layout
from reporter._document.review import Review
from reporter._tasks.registry import composer_for

Item: TypeAlias = Result | Comparison
_PAPERS: dict[str, Literal["A4", "Letter"]] = {"a4": "A4", "letter": "Letter"}


class Report(Presentable):
    """Results and comparisons of any tasks as one review, with a summary page when there are several.

    Args:
        items: Results and comparisons, in the order of their chapters. A dict gives the chapters titles.
        title: Replaces the title made from the systems' names.
        author: Shown under the title.
        notes: Markdown. Raw HTML stays text, and images are not loaded.
        by: The columns to slice by. By default, all that make useful slices.
        examples: Examples per group. 0 leaves all item text and n-grams out of every output.
        max_rows: The most rows in a table. Every cut is stated.
        paper: "A4" or "Letter".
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
    ) -> None:
        titles = [str(title) for title in items] if isinstance(items, Mapping) else []
        members = items.values() if isinstance(items, Mapping) else items
        self._items = (members,) if isinstance(members, Result | Comparison) else tuple(members)
        if not self._items or not all(isinstance(item, Result | Comparison) for item in self._items):
            raise InputError("A report needs a list of results and comparisons. Pass Report([result]).")
        for name, value, least in (("examples", examples, 0), ("max_rows", max_rows, 1)):
            if not isinstance(value, Integral) or value < least:
                flag = name.replace("_", "-")
                raise InputError(f"{name} (--{flag}) is {value!r}. Give a whole number of at least {least}.")
        if str(paper).lower() not in _PAPERS:
            raise InputError(f"paper (--paper) is {paper!r}. Choose A4 or Letter.")
        columns = (
            None
            if by is None
            else tuple(map(str, by if isinstance(by, Iterable) and not isinstance(by, str) else [by]))
        )
        subjects = [item._analysis if isinstance(item, Result) else item._contrast for item in self._items]
        _check_columns(subjects, columns)
        layout = Layout(columns, int(examples), int(max_rows))
        self._review = Review(
            subjects,
            titles,
            layout,
            composer_for,
            title or "",
            author or "",
            notes or "",
            _PAPERS[paper.lower()],
        )

    @property
    def _options(self) -> dict[str, Any]:
        """The arguments that differ from their defaults."""
        review, layout = self._review, self._review.layout
        given = {
            "title": review.title or None,
            "author": review.author or None,
            "notes": review.notes or None,
        }
        options = {**given, **vars(layout), "paper": review.paper}
        defaults = {**dict.fromkeys(given), **vars(Layout()), "paper": "A4"}
        return {name: value for name, value in options.items() if value != defaults[name]}

    def _holding(self, items: Sequence[Item]) -> Sequence[Item] | Mapping[str, Item]:
        """An `items` argument with this report's chapter titles."""
        titles = self._review.chapter_titles
        return dict(zip(titles, items, strict=True)) if titles else items

    def _report(self, options: Mapping[str, Any]) -> "Report":
        return Report(self._holding(self._items), **self._options | dict(options)) if options else self

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (self._holding(self._items), self._options)

    def __repr__(self) -> str:
        return f"<Report of {counted(len(self._items), 'item')}>"


def _rebuilt(items: Sequence[Item] | Mapping[str, Item], options: Mapping[str, Any]) -> Report:
    return Report(items, **options)


def _check_columns(subjects: Sequence[Analysis | Contrast], columns: tuple[str, ...] | None) -> None:
    """Each column must be in at least one item; the others are simply not sliced by it."""
    for column in columns or ():
        required({name: slicing for each in subjects for name, slicing in each.slicings.items()}, column)
