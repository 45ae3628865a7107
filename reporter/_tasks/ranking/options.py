"""The options of ranking and of candidate lists, as the user gave them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeAlias

from reporter._core.flags import Flag

Gain: TypeAlias = Literal["linear", "exponential"]
Ties: TypeAlias = Literal["id", "worst", "best", "order"]

_CUT_OFFS = Flag("Cut-offs.", "K,...", each=int)
_TIES = Flag("The order of equal scores: id, worst, best or order.", "RULE")


@dataclass(frozen=True)
class RankingOptions:
    k: Annotated[int | Iterable[int], _CUT_OFFS] = (1, 5, 10, 100)
    ties: Annotated[Ties, _TIES] = "id"
    relevance_level: Annotated[int, Flag("The lowest grade that counts as relevant.", "GRADE")] = 1
    gain: Annotated[Gain, Flag("nDCG's gain: linear or exponential.", "NAME")] = "linear"
    drop_empty: Annotated[bool, Flag("Leave out queries with nothing relevant, which count as 0.")] = False
    query_col: Annotated[
        str | None, Flag("Column of queries.", "COLUMN", names=("--query-col", "--id-col"), panel="Input")
    ] = None
    doc_col: Annotated[
        str | None,
        Flag("Column of document or candidate ids; none if candidates have none.", "COLUMN", panel="Input"),
    ] = None
    rank_col: Annotated[
        str | None,
        Flag("Column of ranks or distances, in which the lowest is best.", "COLUMN", panel="Input"),
    ] = None
    documents: Annotated[
        Any, Flag("Table of document ids and texts, for examples.", "FILE", panel="Input", may_be_file=True)
    ] = None


@dataclass(frozen=True)
class CandidatesOptions(RankingOptions):
    k: Annotated[int | Iterable[int], _CUT_OFFS] = (1, 2, 5)
    ties: Annotated[Ties, _TIES] = "worst"
    query_col: Annotated[str | None, Flag("Column of queries.", "COLUMN", panel="Input")] = None
    group_size: Annotated[
        int | None, Flag("This many consecutive rows form a query.", "N", panel="Input")
    ] = None
