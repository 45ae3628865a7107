"""What reports on runs and on candidate lists say."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from reporter._core.arrays import Bools
from reporter._core.wording import counted, decimal, plural, shortened
from reporter._document import cells
from reporter._document.blocks import Block, Card, Example, Paragraph, Row, Section, Text
from reporter._document.composer import Composer, ExampleGroup
from reporter._document.views import View
from reporter._tasks.ranking.report import charts, tables
from reporter._tasks.ranking.report.changes import change_sections
from reporter._tasks.ranking.report.examples import QueryView, key_of
from reporter._tasks.ranking.report.views import cutoff_view, ranks_view
from reporter._tasks.ranking.score.evaluation import RankingEvaluation
from reporter._tasks.ranking.score.hits import split_key
from reporter._tasks.ranking.score.settings import TIE_RULES

_MANY_UNREACHED = 0.15


class RankingComposer(Composer[RankingEvaluation]):
    kicker = "Ranking"
    _listed = "result"

    def facts(self) -> Sequence[str]:
        evaluation, settings = self.evaluation, self.evaluation.settings
        sizes = evaluation.retrieved[evaluation.retrieved > 0]
        facts = []
        if evaluation.list_size:
            facts.append(
                counted(evaluation.list_size, self._listed) + (" each" if len(evaluation) > 1 else "")
            )
        elif len(sizes):
            facts.append(f"{sizes.min():,} to {counted(int(sizes.max()), self._listed)} each")
        if evaluation.highest_grade > 1 or settings.relevance_level > 1:
            facts.append(f"relevant from grade {settings.relevance_level}")
        return facts

    def context_cards(self) -> Sequence[Card]:
        evaluation = self.evaluation
        keys = (f"success@{evaluation.settings.k[0]}", f"success@{evaluation.page_cutoff}")
        return [
            Card(self.label(key), decimal(evaluation.scores[key]))
            for key in dict.fromkeys(keys)
            if key not in evaluation.headline
        ]

    def sections(self) -> Sequence[Section]:
        return [self._first_ranks(), *self._worst_queries(), *self._losses(), self._cutoffs()]

    def example_groups(self) -> Sequence[ExampleGroup]:
        return [ExampleGroup("Lowest average precision", self.evaluation.worst_first)]

    def example(self, row: int, baseline: Self | None = None) -> Example | None:
        query = QueryView(self.evaluation, row)
        if not query.kept:
            return None
        lines = self.input_line(row, "Query")
        if baseline is None:
            return Example(self.outline(row), (*lines, *query.lines()))
        for composer in (baseline, self):
            if (view := QueryView(composer.evaluation, row)).kept:
                lines += ((shortened(composer.evaluation.context.name, 20), view.top_line()),)
        return Example(
            self.outline(row, baseline), (*lines, *query.unseen_line(QueryView(baseline.evaluation, row)))
        )

    def outline(self, row: int, baseline: Self | None = None) -> Text:
        query, precision = QueryView(self.evaluation, row), self.evaluation.query_scores["map"][row]
        if baseline is None:
            return self.item_title(
                row, query.outcome, *filter(None, [self._coverage(query)]), f"AP {decimal(precision)}"
            )
        ranks = tables.rank_move(baseline.evaluation, self.evaluation, row).shown
        before = baseline.evaluation.query_scores["map"][row]
        return self.item_title(
            row, f"first relevant rank {ranks}", f"AP {decimal(before)} → {decimal(precision)}"
        )

    def example_key(self) -> Sequence[Block]:
        return [Paragraph(key_of(self.evaluation))]

    def conventions(self) -> Sequence[str]:
        return [
            "Every judged query counts, as with trec_eval -c, and one missing from the run "
            "scores 0. Unjudged "
            "documents are not relevant.",
            *self._shared_conventions(),
        ]

    def worked(self, key: str) -> str:
        evaluation, (name, k) = self.evaluation, split_key(key)
        if name != "success" and (k is not None or name not in ("map", "mrr")):
            return ""
        return f"{decimal(evaluation.query_scores[key].sum(), 0 if k else 2)} ÷ {len(evaluation):,}"

    def change_sections(self, baseline: Self) -> Sequence[Section]:
        return change_sections(baseline.evaluation, self.evaluation, self.layout.max_rows)

    def views(self) -> Sequence[View]:
        return [ranks_view(self.evaluation, self._one_query), cutoff_view(self.evaluation)]

    @property
    def _everything(self) -> Bools:
        return np.ones(len(self.evaluation), dtype=bool)

    def _first_ranks(self) -> Section:
        evaluation = self.evaluation
        explanation = (
            "MRR is the mean of 1/rank over these queries: rank 1 earns 1, rank 2 half, rank 10 a tenth."
        )
        unreached = int(
            np.sum((evaluation.hits.relevant > 0) & (evaluation.hits.relevant_found.lengths == 0))
        )
        if unreached >= _MANY_UNREACHED * len(evaluation):
            explanation += (
                f" For {counted(unreached, 'query')} nothing relevant was retrieved, which costs "
                f"{decimal(unreached / len(evaluation))} that no re-ranking can win back."
            )
        pictures = Row(
            (
                charts.rank_histogram(evaluation, self._everything),
                charts.cutoff_plot(evaluation, self._everything),
            )
        )
        return Section(
            f"Where the first relevant {evaluation.document} lands", (Paragraph(explanation), pictures)
        )

    def _losses(self) -> list[Section]:
        evaluation = self.evaluation
        if all(evaluation.scores[key] > 1 - 1e-12 for key in tables.loss_keys(evaluation)):
            return []
        explanation = Paragraph(
            "A perfect re-ranking of these results would win back what is lost to ordering. The rest needs "
            "relevant documents that were not retrieved."
        )
        return [
            Section(
                "Where the score is lost",
                (explanation, tables.losses(evaluation), tables.mrr_shares(evaluation)),
            )
        ]

    def _worst_queries(self) -> list[Section]:
        if not len(self.evaluation.worst_first):
            return []
        return [
            Section("Queries to check first", (tables.worst_queries(self.evaluation, self.layout.max_rows),))
        ]

    def _cutoffs(self) -> Section:
        cutoffs = self.evaluation.settings.k
        shown = cutoffs[: self.layout.max_rows]
        table = tables.at_cutoffs(
            self.evaluation, shown, self._everything, cells.cut(len(shown), len(cutoffs), "cut-off")
        )
        return Section("Scores at each cut-off", (table,))

    def _coverage(self, query: QueryView) -> str:
        found = len(query.relevant_hits)
        return f"{found:,} of {query.relevant:,} relevant found" if found and query.relevant > 1 else ""

    def _one_query(self, row: int) -> tuple[Block, ...]:
        query, heading = (
            QueryView(self.evaluation, row),
            Example(self.outline(row), self.input_line(row, "Query")),
        )
        if not query.kept:
            return (
                heading,
                Paragraph(
                    f"This result does not keep the query’s {plural(self.evaluation.document)}.", muted=True
                ),
            )
        return (heading, query.table())

    def _shared_conventions(self) -> list[str]:
        settings, noun = self.evaluation.settings, str(self.evaluation.document)
        empty = "is left out" if settings.drop_empty else "counts as 0"
        gain = "the grade" if settings.gain == "linear" else "2^grade − 1"
        return [
            f"A higher score ranks first, and {TIE_RULES[settings.ties].replace('document', noun)}.",
            f"A {noun} is relevant from grade {settings.relevance_level}, and a query with none {empty}. "
            f"nDCG takes {gain} as the gain, whatever that level is.",
            f"MAP@k divides by all of a query’s relevant {plural(noun)}, and P@k by k, even for a "
            "short list.",
        ]


class CandidatesComposer(RankingComposer):
    kicker = "Candidate ranking"
    _listed = "candidate"

    def sections(self) -> Sequence[Section]:
        return [
            Section("Against a random order", (tables.against_chance(self.evaluation),)),
            self._first_ranks(),
            *self._worst_queries(),
            *(
                [Section("Where MRR is lost", (tables.mrr_shares(self.evaluation),))]
                if self.evaluation.scores["mrr"] < 1
                else []
            ),
            self._cutoffs(),
        ]

    def conventions(self) -> Sequence[str]:
        return [
            *self._shared_conventions(),
            "The random order’s scores are exact means over all orders of each list.",
        ]

    def _coverage(self, query: QueryView) -> str:
        size = self.evaluation.retrieved[query.row]
        return f"{query.relevant:,} relevant among {size:,}" if query.relevant else ""
