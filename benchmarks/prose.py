"""Seeded text with the statistics of prose: Zipf's law, capitals, punctuation, numbers, no line twice."""

import json
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_COMMON = "the of and to a in is that it was for on with as by at from this be are or an not have"
_ONSETS = "b c d f g h l m n p r s t v w br ch cl pr sh st th tr"
_RIMES = "a e i o u an en in on ar er or al el it at es ing ou ea"
_WORDS = 40_000
_LINES_AT_ONCE = 50_000


def text_pairs(count: int, tokens: int = 25, sentences: int = 1) -> tuple[list[str], list[str]]:
    """References of about `tokens` tokens, and predictions that keep about 70% of them.

    Each text has `sentences` lines.
    """
    rng = np.random.default_rng(0)
    vocabulary = _vocabulary(rng)
    frequency = np.cumsum(1 / (np.arange(len(vocabulary)) + 2.7))
    sides: tuple[list[str], list[str]] = [], []
    for start in range(0, count * sentences, _LINES_AT_ONCE):
        size = min(_LINES_AT_ONCE, count * sentences - start)
        lengths = 4 + rng.gamma(3, max(tokens / sentences - 6, 1) / 3, size).astype(int)
        line = np.repeat(np.arange(size), lengths)
        words, others = vocabulary[np.searchsorted(frequency, rng.random((2, len(line))) * frequency[-1])]
        commas = rng.random(len(line)) < 0.06
        words[commas] += ","
        fate = rng.random(len(line))
        kept = (fate > 0.05) | (np.diff(line, prepend=-1) > 0)
        sides[0].extend(_lines(words, line))
        sides[1].extend(_lines(np.where(fate > 0.75, others, words)[kept], line[kept]))
    references, predictions = (
        ["\n".join(side[start : start + sentences]) for start in range(0, len(side), sentences)]
        for side in sides
    )
    _make_distinct(references, predictions)
    return references, predictions


def write_pairs(folder: Path, count: int, tokens: int = 25, sentences: int = 1) -> Path:
    path = folder / f"pairs-{count}-{tokens}-{sentences}.jsonl"
    if not path.exists():
        with path.open("w", encoding="utf-8") as file:
            file.writelines(
                json.dumps(pair) + "\n" for pair in zip(*text_pairs(count, tokens, sentences), strict=True)
            )
    return path


def read_pairs(path: Path) -> tuple[list[str], list[str]]:
    with path.open(encoding="utf-8") as file:
        references, predictions = zip(*map(json.loads, file), strict=True)
    return list(references), list(predictions)


def _vocabulary(rng: np.random.Generator) -> NDArray[np.object_]:
    """Most frequent first, and the rarer the longer."""
    syllables = np.array([onset + rime for onset in _ONSETS.split() for rime in _RIMES.split()], dtype=object)
    parts = syllables[rng.integers(0, len(syllables), (_WORDS, 3))]
    words = ["".join(row[: 1 + (rank > 150) + (rank > 6000)]) for rank, row in enumerate(parts)]
    for rank in range(60, _WORDS - 4, 80):
        words[rank] = str(rng.integers(1, 2100))
        words[rank + 1] += "’s" if rank > 1000 else "'s"
        words[rank + 2] = words[rank + 2].capitalize()
        words[rank + 3] += "-" + words[rank + 4]
    return np.array([*_COMMON.split(), *words], dtype=object)


def _lines(words: NDArray[np.object_], line: NDArray[np.int64]) -> list[str]:
    listed = words.tolist()
    edges = np.flatnonzero(np.diff(line, prepend=-1, append=-1)).tolist()
    joined = (" ".join(listed[start:stop]).rstrip(",") for start, stop in pairwise(edges))
    return [text[0].upper() + text[1:] + "." for text in joined]


def _make_distinct(*sides: list[str]) -> None:
    """Peers cache by line, which real test sets would not let them profit from."""
    seen: set[str] = set()
    for side in sides:
        for number, text in enumerate(side):
            while text in seen:
                text = text[:-1] + " again."
            seen.add(text)
            side[number] = text
