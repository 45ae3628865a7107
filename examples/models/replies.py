"""Reply selection with a bi-encoder and a cross-encoder."""

from pathlib import Path

from sentence_transformers import CrossEncoder

from .files import decimals, read_columns, write_columns
from .pretrained import cosines

CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"


def regenerate(folder: Path) -> None:
    """Score every row of candidates.csv, in order."""
    candidates = read_columns(folder / "candidates.csv")
    queries, texts = candidates["query"], candidates["text"]
    logits = CrossEncoder(CROSS_ENCODER, device="cpu").predict(list(zip(queries, texts, strict=True)))
    for name, scores in {"minilm": cosines(queries, texts), "cross-encoder": logits}.items():
        write_columns(folder / f"{name}.csv", {"query": queries, "score": decimals(scores)})
