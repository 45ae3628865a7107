"""The `ranking` and `candidates` commands."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from reporter._cli.options import (
    IdCol,
    Inputs,
    PredictionPaths,
    Review,
    TruthPath,
    comma_separated,
    input_option,
    scoring_option,
)
from reporter._cli.runner import run
from reporter._core.errors import InputError

if TYPE_CHECKING:
    from reporter._tasks.ranking.read.roles import ColumnFlags
    from reporter._tasks.ranking.score.settings import RankingSettings


@dataclass(frozen=True)
class Ranked:
    """What the two commands share."""

    relevance_level: Annotated[
        int, scoring_option("The lowest grade that counts as relevant.", metavar="GRADE", default=True)
    ] = 1
    gain: Annotated[
        str, scoring_option("nDCG's gain: linear or exponential.", metavar="NAME", default=True)
    ] = "linear"
    drop_empty: Annotated[
        bool, scoring_option("Leave out queries with nothing relevant, which count as 0.", "--drop-empty")
    ] = False
    doc_col: Annotated[
        str | None,
        input_option("Column of document or candidate ids; none if candidates have none.", metavar="COLUMN"),
    ] = None
    score_col: Annotated[
        list[str] | None,
        input_option("Column of the model's scores.", "--score-col", "--pred-col", metavar="COLUMN"),
    ] = None
    rank_col: Annotated[
        str | None,
        input_option("Column of ranks or distances, in which the lowest is best.", metavar="COLUMN"),
    ] = None

    def settings(self, k: Sequence[str], ties: str) -> "RankingSettings":
        from reporter._tasks.ranking.score.settings import checked_settings

        return checked_settings(
            k=comma_separated(k, "--k", int),
            relevance_level=self.relevance_level,
            gain=self.gain,
            ties=ties,
            drop_empty=self.drop_empty,
        )

    def flags(self, inputs: Inputs, query_col: str | None) -> "ColumnFlags":
        from reporter._tasks.ranking.read.roles import ColumnFlags

        if self.score_col and self.rank_col:
            raise InputError("--score-col and --rank-col both give the order. Pass one of them.")
        grade, score = _one(inputs.truth_col, "--truth-col"), _one(self.score_col, "--score-col")
        return ColumnFlags(query_col, self.doc_col, grade, score, self.rank_col)


Ties = Annotated[
    str, scoring_option("The order of equal scores: id, worst, best or order.", metavar="RULE", default=True)
]


def ranking(
    qrels: Annotated[
        str, typer.Argument(metavar="QRELS", help="The relevance judgments; - is standard input.")
    ],
    runs: Annotated[
        list[str], typer.Argument(metavar="RUN...", help="One run per system; several make a comparison.")
    ],
    *,
    k: Annotated[
        list[str] | None, scoring_option("Cut-offs.", "--k", metavar="K,...", default="1,5,10,100")
    ] = None,
    ties: Ties = "id",
    query_col: Annotated[
        str | None, input_option("Column of queries.", "--query-col", "--id-col", metavar="COLUMN")
    ] = None,
    ranked: Ranked,
    inputs: Inputs,
    review: Review,
) -> None:
    """Search results against relevance judgments: MAP, MRR, nDCG, precision, recall and success.

    Example: reporter ranking qrels.txt bm25.run --relevance-level 2 -o report.pdf
    """
    from reporter._api.ranking import evaluate_ranking_files

    settings, flags = ranked.settings(k or ["1,5,10,100"], ties), ranked.flags(inputs, query_col)
    evaluate = partial(evaluate_ranking_files, flags=flags, settings=settings)
    run(evaluate, qrels, runs, inputs, review, score_col=ranked.score_col)


def candidates(
    truth: TruthPath,
    predictions: PredictionPaths = None,
    *,
    group_size: Annotated[
        int | None, input_option("This many consecutive rows form a query.", metavar="N")
    ] = None,
    k: Annotated[
        list[str] | None, scoring_option("Cut-offs.", "--k", metavar="K,...", default="1,2,5")
    ] = None,
    ties: Ties = "worst",
    query_col: Annotated[str | None, input_option("Column of queries.", metavar="COLUMN")] = None,
    ranked: Ranked,
    id_col: IdCol = None,
    inputs: Inputs,
    review: Review,
) -> None:
    """Answer and response selection, from labelled candidates and their scores: Recall_n@k, MAP and MRR.

    Example: reporter candidates labels.txt scores.txt --group-size 10 -o report.pdf
    """
    from reporter._api.ranking import evaluate_candidates_files

    settings, flags = ranked.settings(k or ["1,2,5"], ties), ranked.flags(inputs, query_col)
    evaluate = partial(evaluate_candidates_files, flags=flags, settings=settings, group_size=group_size)
    run(evaluate, truth, predictions, inputs, review, score_col=ranked.score_col, id_col=id_col)


def _one(columns: Sequence[str] | None, flag: str) -> str | None:
    if columns and len(columns) > 1:
        raise InputError(f"{flag} names one column here. To compare systems, give each its own file.")
    return columns[0] if columns else None
