"""One query's ranking, as the lines of an example or as a table."""

from reporter._document.marks import remark
from reporter._document.text import excerpt, is_uncut
from reporter._messages import Message, Span, Text, capitalized, dotted, msg, shortened
from reporter._tasks.ranking.score.evaluation import CandidatesEvaluation, RankingEvaluation
from reporter._tasks.ranking.score.hits import NOT_FOUND
from reporter._tasks.ranking.score.summary import TOP, UNJUDGED

Lines = tuple[tuple[Text, Text], ...]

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
        # The explorer shows all that is kept.
        self._in_a_line, self._on_own_lines = (TOP, TOP) if is_uncut() else (_IN_A_LINE, _ON_OWN_LINES)

    @property
    def outcome(self) -> Message:
        rank = int(self.evaluation.hits.first_rank[self.row])
        if rank != NOT_FOUND:
            return msg("first relevant at rank {rank}", rank=rank)
        if not self.relevant:
            return msg("no relevant {document}", document=self.evaluation.document.one)
        return (
            msg("nothing relevant retrieved")
            if self.evaluation.retrieved[self.row]
            else msg("not in the run")
        )

    @property
    def long_names(self) -> bool:
        names = [*(name for name, _ in self.top), *self.relevant_names]
        return any(len(name or "") > _LONGEST_INLINE for name in names)

    def lines(self) -> Lines:
        lines: list[tuple[Text, Text]] = []
        if self.long_names:
            for rank, entry in enumerate(self.top[: self._on_own_lines], 1):
                lines.append((msg("Rank {rank}", rank=rank), self._entry(*entry)))
            for name, where in self._relevant_below(self._on_own_lines)[: None if is_uncut() else 1]:
                lines.append((capitalized(where), _remarked(name, msg("relevant"))))
            return tuple(lines)
        if self.top:
            lines.append((msg("Top {k}", k=min(self._in_a_line, len(self.top))), self.top_line()))
        if below := self._relevant_below(self._in_a_line):
            lines.append((msg("Relevant"), dotted(*(_remarked(name, where) for name, where in below))))
        return tuple(lines)

    def top_line(self) -> Text:
        if not self.top:
            return Span(msg("not in the run"), "muted")
        return dotted(
            *(self._entry(*entry) for entry in self.top[: 1 if self.long_names else self._in_a_line])
        )

    def unseen_line(self, other: "QueryView") -> Lines:
        """A relevant document, if neither system's line shows one."""
        shown = 1 if self.long_names else self._in_a_line
        if any(view.relevant_hits and view.relevant_hits[0][0] <= shown for view in (self, other)):
            return ()
        return tuple((msg("Relevant"), name) for name, _ in self._relevant_below(shown)[:1])

    def _relevant_below(self, shown: int) -> list[tuple[Span, Message]]:
        """The relevant documents that the top does not show, each with where it is."""
        ranks = [rank for rank, _ in self.relevant_hits]
        return [
            (Span(_shown(name), "matched"), msg("rank {rank}", rank=ranks[place]))
            if place < len(ranks)
            else (Span(_shown(name), "missing"), msg("missed"))
            for place, name in enumerate(self.relevant_names)
            if place >= len(ranks) or ranks[place] > shown
        ]

    def _name(self, name: str | None, grade: int) -> Span:
        return Span(_shown(name), "matched" if grade >= self.evaluation.settings.relevance_level else "name")

    def _entry(self, name: str | None, grade: int) -> Text:
        if grade == UNJUDGED:
            return _remarked(Span(_shown(name), "muted"), "?")
        verdict = msg("grade {grade}", grade=grade) if self.evaluation.highest_grade > 1 else msg("relevant")
        return _remarked(self._name(name, grade), verdict) if grade > 0 else self._name(name, grade)


def key_of(evaluation: RankingEvaluation) -> Text:
    marks: list[Text] = [Span(msg("relevant"), "matched"), msg("not relevant")]
    if not isinstance(evaluation, CandidatesEvaluation):
        marks += [Span(msg("unjudged (?)"), "muted"), Span(msg("relevant, but not retrieved"), "missing")]
    # Translators: the legend of the marks in the examples.
    return msg("Key: {marks}", marks=dotted(*marks))


def _shown(name: str | None) -> Text:
    if not name or name.isspace():
        return msg("(no text)")
    return (
        excerpt(name, None if is_uncut() else _LONGEST_NAME)
        if " " in name or not name.isascii()
        else shortened(name, 64)
    )


def _remarked(name: Span, words: Text) -> Text:
    return (name, Span((" ", remark(words)), "muted"))
