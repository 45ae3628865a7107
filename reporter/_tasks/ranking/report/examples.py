"""One query's ranking, as the lines of an example or as a table."""

from reporter._core.wording import counted, shortened
from reporter._document import cells
from reporter._document.blocks import Cell, Column, Span, Table, Text
from reporter._document.text import excerpt
from reporter._tasks.ranking.score.evaluation import CandidatesEvaluation, RankingEvaluation
from reporter._tasks.ranking.score.hits import NOT_FOUND
from reporter._tasks.ranking.score.summary import UNJUDGED

Lines = tuple[tuple[str, Text], ...]

_IN_A_LINE = 5
_ON_OWN_LINES = 3
_LONGEST_INLINE = 24
_LONGEST_NAME = 200


class QueryView:
    """What is kept of one query: its first documents, and a few of its relevant ones."""

    def __init__(self, evaluation: RankingEvaluation, row: int) -> None:
        self.evaluation, self.row = evaluation, row
        level = evaluation.settings.relevance_level
        names = evaluation.cell("top_documents", row)
        self.kept = names is not None
        self.top = list(zip(names, evaluation.cell("top_grades", row), strict=True)) if self.kept else []
        hits = zip(evaluation.cell("hit_ranks", row), evaluation.cell("hit_grades", row), strict=True)
        self.relevant_hits = [(rank, grade) for rank, grade in hits if grade >= level]
        self.relevant_names = evaluation.cell("relevant_documents", row) or []
        self.relevant = int(evaluation.hits.relevant[row])

    @property
    def outcome(self) -> str:
        rank = int(self.evaluation.hits.first_rank[self.row])
        if rank != NOT_FOUND:
            return f"first relevant at rank {rank:,}"
        if not self.relevant:
            return f"no relevant {self.evaluation.document}"
        return "nothing relevant retrieved" if self.evaluation.retrieved[self.row] else "not in the run"

    @property
    def long_names(self) -> bool:
        names = [*(name for name, _ in self.top), *self.relevant_names]
        return any(len(name or "") > _LONGEST_INLINE for name in names)

    def lines(self) -> Lines:
        if not self.long_names:
            shown = _IN_A_LINE
            lines = [(f"Top {min(shown, len(self.top))}", self.top_line(shown))] if self.top else []
            below = self._relevant_below(shown)
            return (
                *lines,
                *([("Relevant", _joined([(name, *_note(where)) for name, where in below]))] if below else []),
            )
        shown = _ON_OWN_LINES
        lines = [(f"Rank {rank}", self._entry(*entry)) for rank, entry in enumerate(self.top[:shown], 1)]
        return (
            *lines,
            *(
                (where.capitalize(), (name, *_note("relevant")))
                for name, where in self._relevant_below(shown)[:1]
            ),
        )

    def top_line(self, count: int = _IN_A_LINE) -> Text:
        if not self.top:
            return (Span("not in the run", "muted"),)
        return _joined([self._entry(*entry) for entry in self.top[: 1 if self.long_names else count]])

    def unseen_line(self, other: "QueryView") -> Lines:
        """A relevant document, if neither system's line shows one."""
        shown = 1 if self.long_names else _IN_A_LINE
        if any(view.relevant_hits and view.relevant_hits[0][0] <= shown for view in (self, other)):
            return ()
        return tuple(("Relevant", (name,)) for name, _ in self._relevant_below(shown)[:1])

    def table(self) -> Table:
        rows: list[tuple[Cell, ...]] = [
            (
                cells.count(rank),
                (self._name(name, grade),),
                "unjudged" if grade == UNJUDGED else cells.count(grade),
            )
            for rank, (name, grade) in enumerate(self.top, 1)
        ]
        for place, name in enumerate(self.relevant_names):
            if place >= len(self.relevant_hits):
                rows.append(("not retrieved", (Span(_shown(name), "missing"),), "relevant"))
            elif self.relevant_hits[place][0] > len(self.top):
                rank, grade = self.relevant_hits[place]
                rows.append((cells.count(rank), (self._name(name, grade),), cells.count(grade)))
        noun, total = str(self.evaluation.document), int(self.evaluation.retrieved[self.row])
        caption = f"The top {len(self.top)} of {counted(total, noun)}" + (
            ", then relevant ones." if len(rows) > len(self.top) else "."
        )
        return Table(
            (Column("Rank"), cells.words(noun.capitalize()), Column("Grade")),
            tuple(rows),
            caption,
            sortable=False,
        )

    def _relevant_below(self, shown: int) -> list[tuple[Span, str]]:
        """The relevant documents that the top does not show, each with where it is."""
        ranks = [rank for rank, _ in self.relevant_hits]
        return [
            (Span(_shown(name), "matched"), f"rank {ranks[place]:,}")
            if place < len(ranks)
            else (Span(_shown(name), "missing"), "missed")
            for place, name in enumerate(self.relevant_names)
            if place >= len(ranks) or ranks[place] > shown
        ]

    def _name(self, name: str | None, grade: int) -> Span:
        return Span(_shown(name), "matched" if grade >= self.evaluation.settings.relevance_level else "name")

    def _entry(self, name: str | None, grade: int) -> tuple[str | Span, ...]:
        if grade == UNJUDGED:
            return (Span(_shown(name), "muted"), *_note("?"))
        verdict = f"grade {grade}" if self.evaluation.highest_grade > 1 else "relevant"
        return (self._name(name, grade), *(_note(verdict) if grade > 0 else ()))


def key_of(evaluation: RankingEvaluation) -> Text:
    marks: list[tuple[str | Span, ...]] = [(Span("relevant", "matched"),), ("not relevant",)]
    if not isinstance(evaluation, CandidatesEvaluation):
        marks += [(Span("unjudged (?)", "muted"),), (Span("relevant, but not retrieved", "missing"),)]
    return ("Key: ", *_joined(marks))


def _shown(name: str | None) -> str:
    if not name or name.isspace():
        return "(no text)"
    return excerpt(name, _LONGEST_NAME) if " " in name or not name.isascii() else shortened(name, 64)


def _note(words: str) -> tuple[Span]:
    return (Span(f" ({words})", "muted"),)


def _joined(entries: list[tuple[str | Span, ...]]) -> tuple[str | Span, ...]:
    return tuple(part for entry in entries for part in (" · ", *entry))[1:]
