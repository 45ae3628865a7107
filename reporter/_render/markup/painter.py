"""Draws blocks through the partial of their kind."""

from collections.abc import Sequence
from typing import Literal, Protocol, TypeAlias

from markupsafe import Markup

from reporter._document.blocks import Block, Row, Section, Table
from reporter._document.charts import Bars
from reporter._document.selection import Opens, Selection
from reporter._messages import Text
from reporter._render.markup.environment import environment
from reporter._render.markup.outline import Place, entries

Medium: TypeAlias = Literal["page", "pdf", "inline", "widget"]

UNBROKEN_LINES = 14


class Linker(Protocol):
    def attribute(self, opens: Selection) -> Markup: ...

    def label(self, opens: Selection) -> Text: ...


class Painter:
    def __init__(self, blocks: Sequence[Block], medium: Medium, links: Linker | None = None) -> None:
        self.medium = medium
        self.links = links
        self.in_notebook = medium in ("inline", "widget")
        outline = list(entries(blocks))
        self.contents = [entry for entry in outline if not entry.place.sections]
        self.chapters = [entry.anchor for entry in outline if entry.kind]
        self.titles = {entry.anchor: entry.title for entry in outline}

    def template(self, name: str, **values: object) -> Markup:
        return Markup(environment().get_template(name).render(painter=self, **values))

    def opens(self, opens: Opens) -> Markup:
        """The attribute that makes an element open these items, where there is an explorer."""
        return self.links.attribute(opens) if self.links and opens else Markup()

    def draw(self, block: Block, place: Place) -> Markup:
        return self.template(f"blocks/{type(block).__name__.lower()}.html", block=block, place=place)

    def draw_each(
        self, blocks: Sequence[Block], parent: Block | None = None, at: Place | None = None
    ) -> list[Markup]:
        return [self.draw(block, (at or Place()).inside(parent, i)) for i, block in enumerate(blocks)]

    def is_short(self, block: Block) -> bool:
        """Whether moving it whole to the next page leaves only a small gap."""
        if isinstance(block, Row):
            return all(map(self.is_short, block.blocks))
        if isinstance(block, Section):
            return len(block.blocks) <= 3 and all(map(self.is_short, block.blocks))
        if isinstance(block, Table):
            return len(block.rows) <= UNBROKEN_LINES
        if isinstance(block, Bars):
            return len(block.bars) <= UNBROKEN_LINES
        return True
