"""A report's links into its explorers, collected as the report is drawn."""

from collections.abc import Iterable
from urllib.parse import urlencode

from markupsafe import Markup

from reporter._document.explorer import Explorer
from reporter._document.selection import Selection
from reporter._messages import Text, commas
from reporter._render.explorer.index import Index


class Links:
    def __init__(self, explorers: Iterable[Explorer]) -> None:
        self.indexes = [Index(explorer) for explorer in explorers]
        self._numbers = {index.explorer: number for number, index in enumerate(self.indexes)}

    def attribute(self, opens: Selection) -> Markup:
        """What makes an element a link once the script runs. `view.js` reads it."""
        number = self._numbers[opens.explorer]
        filters = self.indexes[number].link(opens.filters)
        return Markup(' data-items="{}"').format(urlencode([("items", number), *filters]))

    def label(self, opens: Selection) -> Text:
        """For a link that has no words of its own, such as a point."""
        index = self.indexes[self._numbers[opens.explorer]]
        return commas(index.labels(key)[code] for key, code in index.link(opens.filters))
