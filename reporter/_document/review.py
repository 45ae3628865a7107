"""A whole document, from one part or several."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from typing import Any, Literal, TypeAlias

from reporter._core.analysis import Analysis
from reporter._core.comparison.contrast import Contrast
from reporter._core.evaluation import Evaluation
from reporter._core.study.experiment import Experiment
from reporter._document import cells
from reporter._document.blocks import Block, Chapter, Contents, Document, Heading, Notes, Section, Table
from reporter._document.comparison.part import ComparisonPart
from reporter._document.composer import ComposerFor, Layout
from reporter._document.explorer import Explorer, bound
from reporter._document.part import Part
from reporter._document.single import SinglePart
from reporter._document.study.part import StudyPart
from reporter._messages import Span, dotted, english, msg, msgn, sentences

Subject: TypeAlias = Analysis | Contrast | Experiment


def runs_of(subject: Subject) -> Sequence[Evaluation[Any]]:
    if isinstance(subject, Experiment):
        return [run for runs in subject.grid.datasets.values() for run in runs]
    return subject.systems if isinstance(subject, Contrast) else [subject.evaluation]


@dataclass(frozen=True)
class Review:
    subjects: Sequence[Subject]
    chapter_titles: Sequence[str]  # one for each subject, or none
    layout: Layout
    composer_for: ComposerFor
    title: str
    author: str
    notes: str
    paper: Literal["A4", "Letter"]

    def full(self) -> Document:
        return replace(self._full(), explorers=tuple(self.explorers()))

    def _full(self) -> Document:
        parts = self._parts
        is_brief = self.layout.detail == "brief"
        bodies = [(part.one_page(), ()) if is_brief else (part.opening(), part.sections()) for part in parts]
        bodies = [bound(body, own[0]) for body, own in zip(bodies, self._explorers, strict=True)]
        if len(parts) == 1:
            return self._document([*bodies[0][0], *self._notes(), *bodies[0][1]])
        chapters = [
            Chapter(heading, (*opening, *sections))
            for (opening, sections), heading in zip(bodies, self._headings, strict=True)
        ]
        return self._document([_summary(parts, self._headings), *self._notes(), Contents(), *chapters])

    def brief(self) -> Document:
        briefs = [tuple(part.brief()) for part in self._parts]
        if len(briefs) == 1:
            return self._document([*briefs[0], *self._notes()])
        return self._document([*self._notes(), *map(Chapter, self._headings, briefs)])

    def tables(self) -> Document:
        """Each part's tables of headline scores, captioned with what it is about."""
        tables = []
        for part, heading in zip(self._parts, self._headings, strict=True):
            caption = msg("{title}: {facts}.", title=heading.title, facts=heading.subtitle)
            tables += [
                replace(each, caption=sentences(caption, each.caption)) for each in part.score_tables()
            ]
        return self._document(tables)

    def explorers(self) -> list[Explorer]:
        return [explorer for own in self._explorers for explorer in own]

    def heading(self) -> Heading:
        return self._document(()).heading

    @cached_property
    def _explorers(self) -> list[Sequence[Explorer]]:
        found = [part.explorers() for part in self._parts]
        for title, own in zip(self.chapter_titles, found, strict=False):
            for explorer in own:
                explorer.title = dotted(title, explorer.title)
        return found

    @cached_property
    def _parts(self) -> list[Part]:
        return [self._part(subject, f"part-{number}") for number, subject in enumerate(self.subjects, 1)]

    def _part(self, subject: Subject, anchor: str) -> Part:
        if isinstance(subject, Experiment):
            return StudyPart(subject, self.layout, self.composer_for)
        if isinstance(subject, Contrast):
            return ComparisonPart(subject, self.layout, self.composer_for)
        return SinglePart(subject, self.layout, self.composer_for, anchor)

    def _notes(self) -> list[Section]:
        return [Section(msg("Notes"), (Notes(self.notes),))] if self.notes.strip() else []

    @cached_property
    def _headings(self) -> list[Heading]:
        titles = [self.title] if self.title and len(self.subjects) == 1 else self.chapter_titles
        return [_heading(*pair) for pair in zip_longest(self._parts, titles)]

    def _document(self, blocks: Sequence[Block]) -> Document:
        heading = self._headings[0]
        if len(self.subjects) > 1:
            kinds = Counter(map(type, self.subjects))
            counts = (
                msgn("{count} study", "{count} studies", kinds[Experiment]),
                msgn("{count} comparison", "{count} comparisons", kinds[Contrast]),
                msgn("{count} result", "{count} results", kinds[Analysis]),
            )
            subtitle = dotted(*(each for each in counts if each.count))
            heading = Heading(msg("Experiment review"), self.title or msg("Evaluation results"), subtitle)
        return Document(heading, tuple(blocks), self.author, self.paper)


def _heading(part: Part, title: str) -> Heading:
    """Under a given title, the systems' names move to the subtitle."""
    heading = part.heading()
    if not title or title == english(heading.title):
        return heading
    names = heading.title if part.named and english(heading.title) not in title else ""
    return Heading(heading.kind, title, dotted(names, heading.subtitle))


def _summary(parts: Sequence[Part], headings: Sequence[Heading]) -> Table:
    rows = tuple(
        ((Span(heading.title, "strong"),), part.task_name, *part.gist())
        for part, heading in zip(parts, headings, strict=True)
    )
    return Table(
        tuple(map(cells.words, (msg("Experiment"), msg("Task"), msg("Scores"), msg("In short")))),
        rows,
        sortable=False,
        lists_chapters=True,
    )
