"""Simulated systems for every task. Each takes the test set's generator, the system's, and a size."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator, default_rng

import reporter
from reporter._core.arrays import Floats, Ints
from reporter._core.evaluation import Evaluation
from reporter._core.joining import stack_items, with_same_settings

Simulation: TypeAlias = Callable[..., reporter.Result]

RESAMPLES = 200  # a fifth of the default, to save time; it makes intervals slightly less exact
POOL = 4000
_SKILLS = np.linspace(0.3, 0.98, 25)


def labels(
    test: Generator, model: Generator, size: int, classes: int, skill: float, skew: float = 0
) -> reporter.Result:
    shares = 1 / np.arange(1, classes + 1) ** skew
    truth, guesses = (rng.choice(classes, size, p=shares / shares.sum()) for rng in (test, model))
    return reporter.evaluate_classification(truth, np.where(model.random(size) < skill, truth, guesses))


def probabilities(test: Generator, model: Generator, size: int, positives: float) -> reporter.Result:
    truth = np.append(test.random(size - 2) < positives, [True, False])
    return reporter.evaluate_classification(truth, y_score=1 / (1 + np.exp(1 - model.normal(2 * truth, 1.2))))


def candidates(test: Generator, model: Generator, size: int, skill: float = 0.5) -> reporter.Result:
    relevant = test.random((size, 20)) < 0.1
    scores = model.normal(relevant * test.normal(2 * skill, 1, (size, 1)))
    return reporter.evaluate_candidates(relevant.ravel(), scores.ravel(), group_size=20, k=(1, 10))


def sentences(
    test: Generator, model: Generator, size: int, skill: float = 1, **options: Any
) -> reporter.Result:
    references = [test.zipf(1.3, length) % 5000 for length in test.integers(4, 30, size)]
    predictions = [
        np.where(model.random(len(words)) < skill * ease, words, model.integers(0, 5000, len(words)))[
            model.integers(0, 3) :
        ]
        for words, ease in zip(references, test.beta(5, 2, size), strict=True)
    ]
    texts = [[" ".join(f"w{word}" for word in words) for words in side] for side in (references, predictions)]
    return reporter.evaluate_generation(references=texts[0], predictions=texts[1], **options)


def measurements(test: Generator, model: Generator, size: int) -> reporter.Result:
    length = test.gamma(2, 10, size)
    scores = {"loglik": -length * model.uniform(0.5, 1.5, size), "latency": model.lognormal(5, 1, size)}
    return reporter.evaluate_scores(scores | {"reward": model.normal(-0.2, 0.5, size)})


def answers(test: Generator, model: Generator, size: int) -> reporter.Result:
    outputs = model.choice(["red fox", "fox", "owl"], size, p=[0.7, 0.15, 0.15])
    return reporter.evaluate_qa(answers=["red fox"] * size, predictions=outputs)


def similarities(test: Generator, model: Generator, size: int) -> reporter.Result:
    truth = test.integers(0, 11, size) / 2
    return reporter.evaluate_similarity(truth, truth + model.standard_t(6, size))


_FIVE_CLASSES = partial(labels, classes=5, skew=1)
GRADED: dict[str, Simulation] = {
    "accuracy": _FIVE_CLASSES,
    "macro_f1": _FIVE_CLASSES,
    "map": candidates,
    "bleu": partial(sentences, metrics=("bleu",)),
}


@cache
def _pool(simulate: Simulation) -> Evaluation[Any]:
    """The same items scored once at each level of skill, so that a run is only a choice of rows."""
    levels = [
        simulate(default_rng(0), default_rng(1 + level), POOL, skill=skill)._evaluation.bare
        for level, skill in enumerate(_SKILLS)
    ]
    parts = with_same_settings(levels, ["level"] * len(levels), "join")
    return replace(parts[0], items=stack_items(parts))


def graded(key: str, items: Ints, ability: Floats) -> Evaluation[Any]:
    """A run on these items of the pool. Its `ability` on each is 0 for middling, and ±3 at the ends."""
    levels = np.rint(np.interp(ability, (-3, 3), (0, len(_SKILLS) - 1))).astype(np.int64)
    return _pool(GRADED[key]).take(levels * POOL + items)


def true_score(key: str, spread: float, gain: float = 0) -> float:
    """The score on endless items, where ability is normal with this mean and standard deviation."""
    items = np.tile(np.arange(POOL), 100)
    return graded(key, items, default_rng(0).normal(gain, spread, len(items))).scores[key]
