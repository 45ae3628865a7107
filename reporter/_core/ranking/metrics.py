"""What each ranking score means."""

from reporter._core.metric import Metric
from reporter._core.ranking.hits import split_key


def ranking_metric(key: str, *, document: str, gain: str, list_size: int | None) -> Metric:
    """With a `list_size` n, success@k goes by its name in response selection, Rn@k."""
    name, k = split_key(key)
    at, within = ("", "") if k is None else (f"@{k}", f" in the top {k:,}")
    if name == "map":
        return Metric(
            f"MAP{at}",
            f"Mean average precision: how high all the relevant {document}s stand{within}.",
            f"mean of AP; AP = Σ precision at each relevant rank{within} ÷ relevant {document}s",
        )
    if name == "mrr":
        return Metric(
            f"MRR{at}",
            f"Mean reciprocal rank: how soon the first relevant {document} comes{within}.",
            f"mean of 1 ÷ first relevant rank, or 0 with none{within}",
        )
    if name == "ndcg":
        worth = "grade" if gain == "linear" else "(2^grade − 1)"
        return Metric(
            f"nDCG{at}",
            f"The grades{within}, discounted by rank, as a share of the best possible order.",
            f"mean of DCG ÷ ideal DCG; DCG = Σ {worth} ÷ log₂(rank + 1)",
        )
    if name == "r_precision":
        return Metric(
            "R-precision",
            f"Precision in the top R, where R is the query’s number of relevant {document}s.",
            "mean of relevant in the top R ÷ R",
        )
    if name == "precision":
        return Metric(
            f"P{at}", f"The share of the top {k:,} that is relevant.", f"mean of relevant{within} ÷ {k:,}"
        )
    if name == "recall":
        return Metric(
            f"Recall{at}",
            f"The share of a query’s relevant {document}s that are{within}.",
            f"mean of relevant{within} ÷ relevant {document}s",
        )
    return Metric(
        f"R{list_size}{at}" if list_size else f"Success{at}",
        f"The share of queries with a relevant {document}{within}"
        + (f" of {list_size:,} (success{at})." if list_size else "."),
        f"queries with a first relevant rank ≤ {k:,} ÷ queries",
    )
