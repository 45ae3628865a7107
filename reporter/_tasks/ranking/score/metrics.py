"""What each ranking score means."""

from reporter._core.metric import Metric
from reporter._tasks.ranking.score.hits import split_key


def ranking_metric(key: str, *, document: str, gain: str, list_size: int | None) -> Metric:
    """With a `list_size` n, success@k goes by its name in response selection, Rn@k."""
    name, k = split_key(key)
    at, within = ("", "") if k is None else (f"@{k}", " in the top k")
    worth = "grade" if gain == "linear" else "(2^grade − 1)"
    label, meaning, formula = {
        "map": (
            "MAP",
            f"Mean average precision: how high the relevant {document}s stand{within}.",
            f"AP = Σ precision at each relevant rank{within} ÷ relevant {document}s; Σ AP ÷ queries",
        ),
        "mrr": (
            "MRR",
            f"Mean reciprocal rank: how soon the first relevant {document} comes{within}.",
            f"RR = 1 ÷ its rank, or 0 with none{within}; Σ RR ÷ queries",
        ),
        "ndcg": (
            "nDCG",
            f"The grades{within}, discounted by rank, as a share of what the best order gets.",
            f"DCG = Σ {worth} ÷ log₂(rank + 1); mean of DCG ÷ ideal DCG",
        ),
        "r_precision": (
            "R-precision",
            f"Precision in the top R, where R is the query’s number of relevant {document}s.",
            "mean of relevant in the top R ÷ R",
        ),
        "precision": ("P", "The share of the top k that is relevant.", "mean of relevant in the top k ÷ k"),
        "recall": (
            "Recall",
            f"The share of a query’s relevant {document}s that are in the top k.",
            f"mean of relevant in the top k ÷ relevant {document}s",
        ),
        "success": (
            f"R{list_size}" if list_size else "Success",
            f"The share of queries with a relevant {document} in the top k"
            + (f" of {list_size:,} (success@k)." if list_size else "."),
            "such queries ÷ all queries",
        ),
    }[name]
    return Metric(label + at, meaning, formula)
