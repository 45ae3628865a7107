"""One tab: its controls, its drawing, and a page of its items."""

from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets
import numpy as np

from reporter._core.arrays import Bools, Ints
from reporter._core.errors import InputError
from reporter._document.blocks import Block, Callout, Paragraph
from reporter._document.views import Drawing, State, View
from reporter._messages import Text, msg, plain
from reporter._render.markup.inline import fragment
from reporter._render.widget.controls import Controls, in_this_language, line_of

PAGE_SIZE = 5


def canvas(html: str = "") -> Any:
    return ipywidgets.HTML(html, layout={"margin": "0", "width": "100%"})


def _paint(target: Any, blocks: Sequence[Block]) -> None:
    target.value = fragment(blocks, "widget") if blocks else ""


class Panel:
    def __init__(self, view: View, page: Callable[[State, Ints], tuple[Block, ...]]) -> None:
        self._view = view
        self._page = page
        self._filters: State = {}
        self._state: State = {}
        self._mask: Bools | None = None
        self._rows: Ints = np.empty(0, np.int64)
        self._start = 0
        self._controls = Controls(view.controls, self._draw)
        self._drawing, self._items = canvas(), canvas()
        self._position = ipywidgets.Label(layout={"margin": "4px 10px 8px"})
        self._previous, self._next = (
            self._button(msg("Previous"), -PAGE_SIZE),
            self._button(msg("Next"), PAGE_SIZE),
        )
        self._pager = line_of([self._previous, self._position, self._next])
        self.widget = ipywidgets.VBox(
            [line_of(self._controls.widgets), self._drawing, self._pager, self._items]
        )

    def show(self, filters: State, mask: Bools) -> None:
        """Draws only if the filters changed since this tab was last shown."""
        if filters is not self._filters:
            self._filters, self._mask = filters, mask
            self._draw()

    def _draw(self) -> None:
        if self._mask is None:
            return
        drawing = self._drawn(self._mask)
        _paint(self._drawing, drawing.blocks)
        self._rows = self._rows[:0] if drawing.rows is None else drawing.rows
        self._turn_to(0)

    def _drawn(self, mask: Bools) -> Drawing:
        try:
            self._state = self._controls.state(self._filters)
            if not mask.any():
                return Drawing((Paragraph(msg("Nothing matches the filters and the search."), muted=True),))
            return self._view.draw(self._state, mask)
        except InputError as error:  # raised in a callback, it would reach only the browser's log
            return Drawing((Callout(msg("This cannot be shown."), str(error), "neutral"),))

    def _turn_to(self, start: int) -> None:
        total = len(self._rows)
        if not 0 <= start < max(total, 1):  # a click that was already on its way
            return
        self._start, end = start, min(start + PAGE_SIZE, total)
        self._pager.layout.display = None if total > PAGE_SIZE else "none"
        self._position.value = plain(msg("{start}–{end} of {total}", start=start + 1, end=end, total=total))
        self._previous.disabled, self._next.disabled = start == 0, end == total
        _paint(self._items, self._page(self._state, self._rows[start:end]) if total else ())

    def _button(self, label: Text, step: int) -> Any:
        button = ipywidgets.Button(description=plain(label), layout={"width": "90px", "margin": "4px 0 8px"})
        button.on_click(in_this_language(lambda _: self._turn_to(self._start + step)))
        return button
