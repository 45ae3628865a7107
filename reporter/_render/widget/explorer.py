"""The summary, the filters, and a tab per view."""

from importlib import import_module
from typing import Any

import ipywidgets

from reporter._document.views import Explorer
from reporter._messages import dotted, msg, plain
from reporter._render.characters import one_line
from reporter._render.markup.inline import fragment
from reporter._render.widget.controls import Controls, in_this_language, labelled, line_of
from reporter._render.widget.panel import Panel, canvas


def build_widget(*explorers: Explorer) -> Any:
    """Several explorers fold into an accordion."""
    import_module("reporter._render.figures.drawing")  # now, so that no click waits for matplotlib
    boards = [_Board(explorer).widget for explorer in explorers]
    if len(boards) == 1:
        return boards[0]
    titles = [one_line(dotted(each.heading.title, each.heading.kind)) for each in explorers]
    return ipywidgets.Accordion(boards, titles=titles, selected_index=0)


class _Board:
    def __init__(self, explorer: Explorer) -> None:
        self._explorer = explorer
        self._filters = Controls(explorer.filters, self._filter)
        self._search = ipywidgets.Text(
            placeholder=plain(msg("Type, then press Enter")),
            continuous_update=False,
            **labelled(msg("Search"), width="250px"),
        )
        self._search.observe(in_this_language(lambda _: self._filter()), "value")
        self._count = ipywidgets.Label()
        self._panels = [Panel(view, explorer.page) for view in explorer.views]
        self._tabs = ipywidgets.Tab(
            [panel.widget for panel in self._panels], titles=[one_line(view.title) for view in explorer.views]
        )
        self._tabs.observe(in_this_language(lambda _: self._show()), "selected_index")
        search = [self._search] if explorer.searchable else []
        self.widget = ipywidgets.VBox(
            [
                canvas(fragment(explorer.summary, "widget", explorer.heading)),
                line_of([*self._filters.widgets, *search, self._count]),
                self._tabs,
            ],
            layout={"max_width": "900px"},
        )
        self._filter()

    def _filter(self) -> None:
        self._state = self._filters.state({})
        self._mask = self._explorer.matching(self._state, self._search.value.strip())
        matches, total = int(self._mask.sum()), len(self._mask)
        count = msg("{count} of {total} match", count=matches, total=total)
        self._count.value = plain(count) if matches < total else ""
        self._show()

    def _show(self) -> None:
        if self._tabs.selected_index is not None:
            self._panels[self._tabs.selected_index].show(self._state, self._mask)
