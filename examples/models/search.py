"""BM25 and MiniLM retrieval."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from rank_bm25 import BM25Okapi

from .files import read_columns, read_lines, write_lines
from .pretrained import Floats, embed

DEPTH = 30


def regenerate(folder: Path) -> None:
    """Write a TREC run for each retriever."""
    queries = read_columns(folder / "queries.tsv", delimiter="\t")
    passages = [json.loads(line) for line in read_lines(folder / "passages.jsonl")]
    ids, texts = [passage["id"] for passage in passages], [passage["text"] for passage in passages]
    for name, score in {"bm25": _bm25, "minilm": _minilm}.items():
        scores = score(queries["text"], texts)
        write_lines(folder / f"{name}.run", _run_lines(name, queries["id"], ids, scores))


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _bm25(queries: Sequence[str], passages: Sequence[str]) -> Floats:
    """Score like an inverted index: a passage that shares no word with the query is not retrieved."""
    index = BM25Okapi([_words(passage) for passage in passages])
    scores = np.array([index.get_scores(_words(query)) for query in queries])
    return np.where(scores > 0, scores, -np.inf)


def _minilm(queries: Sequence[str], passages: Sequence[str]) -> Floats:
    return embed(queries) @ embed(passages).T


def _run_lines(name: str, queries: Sequence[str], passages: Sequence[str], scores: Floats) -> Iterator[str]:
    for query, row in zip(queries, scores, strict=True):
        for rank, index in enumerate(np.argsort(-row, kind="stable")[:DEPTH], start=1):
            if np.isfinite(row[index]):
                yield f"{query} Q0 {passages[index]} {rank} {row[index]:.6f} {name}"
