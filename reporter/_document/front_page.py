"""The front page of a review of several items, and the author's notes on a page that must not overflow."""

from collections.abc import Sequence
from dataclasses import replace

from reporter._document.blocks import Block, Callout, Heading, Notes, Paragraph, Section, Table
from reporter._document.explorer import bound
from reporter._document.heights import height
from reporter._document.part import Part
from reporter._messages import Span, dotted, msg

_ROWS = (8, 6, 4, 3, 2)
_BRIEF_NOTES = 12.0  # ems


def summary(parts: Sequence[Part], headings: Sequence[Heading], room: float) -> Section:
    """Each item's verdict and scores, with as many rows as the page has room for."""

    def section(rows: int) -> Section:
        items = [_item(part, headings[number], number, rows) for number, part in enumerate(parts)]
        key = msg("A dot is a change, and its line is the 95% interval. The chapters have more scores.")
        has_tables = any(isinstance(block, Table) for item in items for block in item.blocks)
        return Section(msg("Summary"), (*[Paragraph(key, muted=True)] * has_tables, *items), folded=False)

    return next((each for each in map(section, _ROWS) if height([each]) <= room), None) or section(_ROWS[-1])


def _item(part: Part, heading: Heading, number: int, rows: int) -> Section:
    blocks = [
        replace(each, prominent=False) if isinstance(each, Callout) else each for each in part.summary(rows)
    ]
    item = Section(dotted(heading.title, Span(part.task_name, "muted")), tuple(blocks), chapter=number)
    return bound(item, part.explorers()[0]) if part.explorers() else item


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
