"""Cosine similarity of TF-IDF vectors and of MiniLM embeddings."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from .files import decimals, read_columns, write_columns
from .pretrained import Floats, cosines

TOP_SCORE = 5


def regenerate(folder: Path) -> None:
    """Score each pair, with cosines from 0 to 1 stretched over the labels' scale."""
    pairs = read_columns(folder / "pairs.csv")
    left, right = zip(*(text.split(" | ") for text in pairs["text"]), strict=True)
    for name, similarity in {"tfidf": _tfidf_cosines, "minilm": cosines}.items():
        scores = TOP_SCORE * similarity(left, right).clip(0, 1)
        write_columns(folder / f"{name}.csv", {"id": pairs["id"], "score": decimals(scores)})


def _tfidf_cosines(left: Sequence[str], right: Sequence[str]) -> Floats:
    vectorizer = TfidfVectorizer().fit([*left, *right])
    return np.asarray(vectorizer.transform(left).multiply(vectorizer.transform(right)).sum(axis=1)).ravel()
