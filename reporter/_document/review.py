"""A whole document, from one part or several."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from reporter._core.analysis import Analysis
from reporter._core.comparison.contrast import Contrast
from reporter._core.wording import counted
from reporter._document import cells
from reporter._document.blocks import (
    Block,
    Chapter,
    Contents,
    Document,
    Heading,
    Notes,
    Section,
    Span,
    Table,
    plain,
)
from reporter._document.comparison.part import ComparisonPart
from reporter._document.composer import Layout
from reporter._document.part import Part
from reporter._document.single import SinglePart
from reporter._document.views import Explorer


@dataclass(frozen=True)
class Review:
    subjects: Sequence[Analysis | Contrast]
    layout: Layout
    title: str
    author: str
    notes: str
    paper: Literal["A4", "Letter"]

    def full(self) -> Document:
        parts = self._parts()
        if len(parts) == 1:
            return self._document(parts, [*parts[0].opening(), *self._notes(), *parts[0].sections()])
        chapters = [Chapter(part.heading(), (*part.opening(), *part.sections())) for part in parts]
        return self._document(parts, [_summary(parts), *self._notes(), Contents(), *chapters])

    def brief(self) -> Document:
        parts = self._parts()
        if len(parts) == 1:
            return self._document(parts, [*parts[0].brief(), *self._notes()])
        return self._document(
            parts, [*self._notes(), *(Chapter(part.heading(), tuple(part.brief())) for part in parts)]
        )

    def tables(self) -> Document:
        """Each part's table of headline scores, captioned with what it is about."""
        parts = self._parts()
        tables = []
        for part in parts:
            table = next(block for block in part.brief() if isinstance(block, Table))
            heading = part.heading()
            title = self.title if len(parts) == 1 and self.title else heading.title
            tables.append(
                replace(table, caption=f"{title}: {heading.subtitle}. {plain(table.caption)}".strip())
            )
        return self._document(parts, tables)

    def explorers(self) -> list[Explorer]:
        return [part.explorer() for part in self._parts()]

    def _parts(self) -> list[Part]:
        return [
            ComparisonPart(subject, self.layout)
            if isinstance(subject, Contrast)
            else SinglePart(subject, self.layout, f"part-{number}")
            for number, subject in enumerate(self.subjects, 1)
        ]

    def _notes(self) -> list[Section]:
        return [Section("Notes", (Notes(self.notes),))] if self.notes.strip() else []

    def _document(self, parts: Sequence[Part], blocks: Sequence[Block]) -> Document:
        if len(parts) == 1:
            heading = parts[0].heading()
        else:
            comparisons = sum(isinstance(subject, Contrast) for subject in self.subjects)
            counts = {"comparison": comparisons, "result": len(parts) - comparisons}
            subtitle = " · ".join(counted(number, noun) for noun, number in counts.items() if number)
            heading = Heading("Experiment review", "Evaluation results", subtitle)
        return Document(
            replace(heading, title=self.title or heading.title), tuple(blocks), self.author, self.paper
        )


def _summary(parts: Sequence[Part]) -> Table:
    rows = []
    for part in parts:
        heading = part.heading()
        task = Span(f" {heading.kicker.removesuffix(' report')}", "muted")
        rows.append(((Span(heading.title, "strong"), task), *part.gist()))
    return Table(tuple(map(cells.words, ("Experiment", "Scores", "In short"))), tuple(rows), sortable=False)
