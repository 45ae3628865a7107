"""Inputs for Dask, and the check that its results equal one machine's."""

import re
from itertools import pairwise

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

from tests.support.systems import SECRET, WORDS


def cut(values, *ends):
    """A pandas object as a Dask one whose partitions end at these rows. Equal ends make an empty one."""
    bounds = [0, *ends, len(values)]
    parts = [values.iloc[start:stop] for start, stop in pairwise(bounds)]
    with dask.config.set({"dataframe.convert-string": False}):
        return dd.from_map(_same, parts, meta=values.iloc[:0], enforce_metadata=False)


def _same(part):
    return part


def sentences(rng, count, length=7):
    return [" ".join([SECRET, *rng.choice(WORDS, length + row % 4)]) for row in range(count)]


def spoiled(rng, texts, skill=0.7):
    return [
        " ".join(word if rng.random() < skill else str(rng.choice(WORDS)) for word in text.split())
        for text in texts
    ]


def items(count=90, seed=0):
    """Columns for every task that has one row per item."""
    fixed, rng = np.random.default_rng(99), np.random.default_rng(seed)
    references, answers = sentences(fixed, count), sentences(fixed, count, 1)
    label, grade = fixed.choice(["cat", "dog", "fox"], count), fixed.integers(0, 11, count) / 2
    return pd.DataFrame(
        {
            "id": [f"item-{row}" for row in range(count)],
            "text": sentences(fixed, count),
            "domain": [("news", "chat", "law")[row % 3] for row in range(count)],
            "label": label,
            "guess": np.where(rng.random(count) < 0.7, label, rng.choice(["cat", "dog", "fox"], count)),
            "grade": grade,
            "estimate": grade + rng.normal(size=count),
            "reference": references,
            "output": spoiled(rng, references),
            "answer": answers,
            "reply": spoiled(rng, answers),
        }
    )


def lists(queries=30, size=6, seed=0):
    """A row per query and document, with many tied scores."""
    fixed, rng = np.random.default_rng(98), np.random.default_rng(seed)
    relevance = (fixed.random(queries * size) < 0.3) * fixed.integers(1, 3, queries * size)
    return pd.DataFrame(
        {
            "query_id": np.repeat([f"q{number}" for number in fixed.permutation(queries)], size),
            "doc_id": np.tile([f"d{number}" for number in range(size)], queries),
            "relevance": relevance,
            "score": np.round(relevance / 2 + rng.normal(size=queries * size)),
        }
    )


def assert_same(distributed, local):
    """Everything but the text."""
    ours, theirs = distributed._evaluation, local._evaluation
    assert dict(distributed.scores) == pytest.approx(dict(local.scores), abs=1e-12, nan_ok=True)
    assert ours.settings == theirs.settings
    assert ours.ids.equals(theirs.ids)
    assert set(theirs.items.column_names) <= set(ours.items.column_names)
    for name in set(theirs.items.column_names) - set(theirs._text_column_names()):
        assert ours.items[name].to_pylist() == theirs.items[name].to_pylist(), name
    assert _messages(distributed) == _messages(local)


def _messages(result):
    """Without the extension that a file has and a folder of its parts lacks."""
    return sorted(re.sub(r"\.(parquet|jsonl)", "", finding.message) for finding in result.findings)
