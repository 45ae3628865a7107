"""Inputs of any size for each task, ready to be evaluated through the public API."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.classification import labels
from benchmarks.prose import read_pairs, write_pairs

# Each is called in the contestant's process, with a scratch folder and a size.
Workload = Callable[[Path, int], Callable[[], Any]]


def generation(folder: Path, count: int, metrics: tuple[str, ...], **shape: int) -> Callable[[], Any]:
    from reporter import evaluate_generation

    references, predictions = read_pairs(write_pairs(folder, count, **shape))
    return partial(evaluate_generation, references=references, predictions=predictions, metrics=metrics)


def qa(folder: Path, count: int) -> Callable[[], Any]:
    from reporter import evaluate_qa

    sides = read_pairs(write_pairs(folder, count))
    answers, predictions = ([" ".join(line.split(" ", 3)[:3]) for line in side] for side in sides)
    return partial(evaluate_qa, answers=answers, predictions=predictions)


def classification(folder: Path, count: int) -> Callable[[], Any]:
    from reporter import evaluate_classification

    return partial(evaluate_classification, *(side.tolist() for side in labels(count)))


def similarity(folder: Path, count: int) -> Callable[[], Any]:
    from reporter import evaluate_similarity

    truth, noise = np.random.default_rng(0).normal(size=(2, count))
    return partial(evaluate_similarity, truth, truth + noise)


def scores(folder: Path, count: int) -> Callable[[], Any]:
    from reporter import evaluate_scores

    comet, judge = np.random.default_rng(0).random((2, count))
    return partial(evaluate_scores, {"comet": comet, "judge": judge > 0.3})


def runs(count: int, **info: str) -> list[Any]:
    """Two classifiers with three seeds each."""
    from reporter import evaluate_classification

    rng = np.random.default_rng(0)
    truth = rng.integers(0, 20, count)
    return [
        evaluate_classification(
            truth,
            np.where(rng.random(count) < skill, truth, rng.integers(0, 20, count)),
            name=name,
            info={"seed": seed, **info},
        )
        for name, skill in (("base", 0.7), ("new", 0.71))
        for seed in range(3)
    ]


def with_texts(folder: Path, count: int) -> Any:
    from reporter import evaluate_classification

    texts, _ = read_pairs(write_pairs(folder, count))
    return evaluate_classification(*labels(count), texts=texts)
