"""What each ranking score means."""

from reporter._core.metric import Metric
from reporter._core.unit import Unit
from reporter._messages import msg

# By a key's name, with "@" if it has a cut-off. {document} and {documents} name what is ranked.
_WORDS = {
    "r_precision": msg("R-precision"),
    "recall@": msg("recall@{k}"),
    # Translators: the share of queries with a relevant result in the top k, also called hit rate.
    "success@": msg("success@{k}"),
}
_SYMBOLS = {"map": "MAP", "mrr": "MRR", "ndcg": "nDCG", "precision": "P"}
_MEANINGS = {
    "map": msg("Mean average precision: how high the relevant {documents} stand."),
    "map@": msg("Mean average precision: how high the relevant {documents} stand in the top k."),
    "mrr": msg("Mean reciprocal rank: how soon the first relevant {document} comes."),
    "mrr@": msg("Mean reciprocal rank: how soon the first relevant {document} comes in the top k."),
    "ndcg": msg("The grades, discounted by rank, as a share of what the best order gets."),
    "ndcg@": msg("The grades in the top k, discounted by rank, as a share of what the best order gets."),
    "r_precision": msg("Precision in the top R, where R is the query’s number of relevant {documents}."),
    "precision@": msg("The share of the top k that is relevant."),
    "recall@": msg("The share of a query’s relevant {documents} that are in the top k."),
    "success@": msg("The share of queries with a relevant {document} in the top k."),
}
_FORMULAS = {
    "map": msg("AP = Σ precision at each relevant rank ÷ relevant {documents}; Σ AP ÷ queries"),
    "map@": msg("AP = Σ precision at each relevant rank in the top k ÷ relevant {documents}; Σ AP ÷ queries"),
    "mrr": msg("RR = 1 ÷ its rank, or 0 with none; Σ RR ÷ queries"),
    "mrr@": msg("RR = 1 ÷ its rank, or 0 with none in the top k; Σ RR ÷ queries"),
    "r_precision": msg("mean of relevant in the top R ÷ R"),
    "precision@": msg("mean of relevant in the top k ÷ k"),
    "recall@": msg("mean of relevant in the top k ÷ relevant {documents}"),
    "success@": msg("such queries ÷ all queries"),
}
_NDCG_FORMULAS = {
    "linear": msg("DCG = Σ grade ÷ log₂(rank + 1); mean of DCG ÷ ideal DCG"),
    "exponential": msg("DCG = Σ (2^grade − 1) ÷ log₂(rank + 1); mean of DCG ÷ ideal DCG"),
}


def ranking_metric(key: str, *, document: Unit, gain: str, list_size: int | None) -> Metric:
    """With a `list_size` n, success@k goes by its name in response selection, Rn@k."""
    name, at, k = key.partition("@")
    family = name + at
    word, any_k = (
        _SYMBOLS[name] + at + n if name in _SYMBOLS else _WORDS[family].given(k=n) for n in (k, "k")
    )
    meaning = _MEANINGS[family]
    formula = _NDCG_FORMULAS[gain] if name == "ndcg" else _FORMULAS[family]
    if name == "success" and list_size:
        word, any_k = f"R{list_size}@{k}", f"R{list_size}@k"
        meaning = msg(
            "The share of queries with a relevant {document} in the top k of {size} (success@k).",
            size=list_size,
        )
    nouns = {"document": document.one, "documents": document.many}
    return Metric(word, meaning.given(**nouns), formula.given(**nouns), family=any_k if at else "")
