"""The explorer in a notebook. The script asks, and the kernel answers from every item."""

from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import urlencode

import anywidget
import numpy as np
import pandas as pd
import traitlets

from reporter._document.blocks import Document, Heading
from reporter._document.explorer import Explorer
from reporter._messages import catalogues, translated
from reporter._render.explorer import entries, words
from reporter._render.explorer.index import View
from reporter._render.explorer.links import Links
from reporter._render.explorer.script import script
from reporter._render.markup.environment import asset
from reporter._render.markup.notebook_styles import inlined
from reporter._render.markup.painter import Painter

_REPORT_AT_ONCE = 20_000  # items. A larger report waits for a click, since the kernel is busy meanwhile


class ExplorerWidget(anywidget.AnyWidget):
    """The report beside its items. `selection` is the panel's current view as a DataFrame."""

    _esm = str(script("widget.js"))
    _css = str(asset("css/polish.css") + asset("css/explorer.css"))
    _setup = traitlets.Dict().tag(sync=True)
    _link = traitlets.Unicode().tag(sync=True)  # the view that a further display of the widget starts with

    def __init__(
        self, heading: Heading, explorers: Sequence[Explorer], report: Callable[[], Document]
    ) -> None:
        self._links = Links(explorers)
        self._report = report
        self._report_html = ""
        self._view = View()
        self._language = catalogues.active.get()
        size = sum(index.size for index in self._links.indexes)
        first = {"heading": self._drawn(Document(heading, ())), "reportAtOnce": size <= _REPORT_AT_ONCE}
        super().__init__(_setup=words.setup(self._links.indexes) | first)
        self.on_msg(self._receive)

    @property
    def selection(self) -> pd.DataFrame:
        """The rows of `per_item()` that pass the filters and the search, in the panel's order."""
        index = self._links.indexes[self._view.explorer]
        return index.explorer.frame(index.shown(self._view))

    def _receive(self, _: object, request: dict[str, Any], buffers: object) -> None:
        method, argument = request["method"], request["argument"]
        if method == "choose":
            self._choose(View(**argument))
            return
        try:
            with translated(self._language):
                self.send({"id": request["id"], "value": self._reply(method, argument)})
        except Exception as error:
            self.send({"id": request["id"], "error": str(error)})  # or the panel would wait for ever
            raise

    def _choose(self, view: View) -> None:
        self._view = view
        fields = [
            ("items", view.explorer),
            *((key, code) for key, code in view.filters),
            ("q", view.search),
            ("sort", view.order),
        ]
        self._link = urlencode(fields)

    def _reply(self, method: str, argument: Any) -> Any:
        if method == "report":
            self._report_html = self._report_html or self._drawn(self._report())
            return self._report_html
        if method == "outline":
            index = self._links.indexes[argument]
            return words.outline(index, inlined(entries.key_of(index.explorer)), index.size)
        view = View(**argument)
        index = self._links.indexes[view.explorer]
        if method == "csv":
            return "".join(entries.csv_lines(index.explorer, index.shown(view)))
        return self._answer(view)

    def _answer(self, view: View) -> dict[str, Any]:
        index = self._links.indexes[view.explorer]
        rows, passing = index.shown(view), index.mask(view.filters, view.search)

        def passing_the_rest(key: str) -> Any:
            others = [each for each in view.filters if each[0] != key]
            return passing if len(others) == len(view.filters) else index.mask(others, view.search)

        counts = {
            key: facet.counts(passing_the_rest(key)) for key, facet in index.facets.items() if facet.listed
        }
        page = rows[view.page * words.PAGE_SIZE :][: words.PAGE_SIZE]
        return {
            "count": len(rows),
            "held": len(rows),
            "counts": {
                key: np.column_stack([np.flatnonzero(each), each[each > 0]]).tolist()
                for key, each in counts.items()
            },
            "entries": [*map(inlined, entries.entries(index.explorer, page))],
            "figures": {
                key: inlined(entries.figures(index.controls[key], step, passing_the_rest(key)))
                for key, step in view.filters
                if key in index.controls
            },
        }

    def _drawn(self, document: Document) -> str:
        painter = Painter(document.blocks, "widget", self._links)
        values = {"blocks": document.blocks, "heading": document.heading, "author": document.author}
        return inlined(str(painter.template("inline.html", **values)))
