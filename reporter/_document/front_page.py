"""The front page of a review of several items, and the author's notes on a page that must not overflow."""

from collections.abc import Sequence
from dataclasses import replace

from reporter._document.blocks import Block, Callout, Heading, Notes, Paragraph, Section, Table
from reporter._document.explorer import bound
from reporter._document.heights import height
from reporter._document.part import Part
from reporter._messages import Span, msg

_ROWS = (8, 6, 4, 3, 2)
_BRIEF_NOTES = 12.0  # ems


def summary(parts: Sequence[Part], headings: Sequence[Heading], room: float) -> Section:
    """Each item's verdict and scores, with as many rows as the page has room for."""

    def section(rows: int) -> Section:
        items = [_item(part, headings[number], number, rows) for number, part in enumerate(parts)]
        key = msg("Dots and lines are changes with their 95% intervals. Each chapter has the other scores.")
        has_tables = any(isinstance(block, Table) for item in items for block in item.blocks)
        return Section(msg("Summary"), (*[Paragraph(key, muted=True)] * has_tables, *items), folded=False)

    return next((each for each in map(section, _ROWS) if height([each]) <= room), None) or section(_ROWS[-1])


def _item(part: Part, heading: Heading, number: int, rows: int) -> Section:
    blocks = [_plain(block, with_detail=rows > _ROWS[-1]) for block in part.summary(rows)]
    item = Section((heading.title, " ", Span(heading.kind, "muted")), tuple(blocks), chapter=number)
    return bound(item, part.explorers()[0]) if part.explorers() else item


def _plain(block: Block, *, with_detail: bool) -> Block:
    if isinstance(block, Callout):
        return replace(block, prominent=False, detail=block.detail if with_detail else "")
    return replace(block, caption="") if isinstance(block, Table) else block


def brief_notes(markdown: str) -> list[Block]:
    """The start of the notes: whole lines, or the start of a first line that is too long."""
    kept = markdown = markdown.strip()
    while height([Notes(kept)]) > _BRIEF_NOTES:
        kept = kept[: len(kept) * 9 // 10]
    if kept == markdown:
        return [Notes(kept)]
    lines = kept.rpartition("\n")[0]
    cut = msg("The notes are cut to fit one page. The standard report has them whole.")
    return [Notes(lines if len(lines) > len(kept) / 2 else kept + "…"), Paragraph(cut, muted=True)]
