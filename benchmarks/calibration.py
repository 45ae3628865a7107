"""How often intervals hold the true score, and how often equal systems get a verdict."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator, default_rng

import reporter

TRIALS = 500
POPULATION = 200_000
# Takes the test set's generator, the system's, and a size.
Simulation = Callable[[Generator, Generator, int], reporter.Result]


def labels(
    test: Generator, model: Generator, size: int, classes: int, skill: float, skew: float = 0
) -> reporter.Result:
    shares = 1 / np.arange(1, classes + 1) ** skew
    truth, guesses = (rng.choice(classes, size, p=shares / shares.sum()) for rng in (test, model))
    return reporter.evaluate_classification(truth, np.where(model.random(size) < skill, truth, guesses))


def probabilities(test: Generator, model: Generator, size: int, positives: float) -> reporter.Result:
    truth = np.append(test.random(size - 2) < positives, [True, False])
    return reporter.evaluate_classification(truth, y_score=1 / (1 + np.exp(1 - model.normal(2 * truth, 1.2))))


def candidates(test: Generator, model: Generator, size: int) -> reporter.Result:
    relevant = test.random((size, 20)) < 0.1
    scores = model.normal(relevant * test.normal(1, 1, (size, 1)))
    return reporter.evaluate_candidates(relevant.ravel(), scores.ravel(), group_size=20, k=(1, 10))


def sentences(test: Generator, model: Generator, size: int) -> reporter.Result:
    references = [test.zipf(1.3, length) % 5000 for length in test.integers(4, 30, size)]
    predictions = [
        np.where(model.random(len(words)) < ease, words, model.integers(0, 5000, len(words)))[
            model.integers(0, 3) :
        ]
        for words, ease in zip(references, test.beta(5, 2, size), strict=True)
    ]
    texts = [[" ".join(f"w{word}" for word in words) for words in side] for side in (references, predictions)]
    return reporter.evaluate_generation(references=texts[0], predictions=texts[1])


def answers(test: Generator, model: Generator, size: int) -> reporter.Result:
    outputs = model.choice(["red fox", "fox", "owl"], size, p=[0.7, 0.15, 0.15])
    return reporter.evaluate_qa(answers=["red fox"] * size, predictions=outputs)


def similarities(test: Generator, model: Generator, size: int) -> reporter.Result:
    truth = test.integers(0, 11, size) / 2
    return reporter.evaluate_similarity(truth, truth + model.standard_t(6, size))


CASES: list[tuple[str, Simulation, tuple[int, ...], tuple[str, ...]]] = [
    (
        "3 classes",
        partial(labels, classes=3, skill=0.7),
        (10, 30, 300, 20_000),
        ("accuracy", "macro_f1", "mcc"),
    ),
    ("3 classes, 98% right", partial(labels, classes=3, skill=0.97), (100,), ("accuracy", "macro_f1")),
    (
        "150 classes",
        partial(labels, classes=150, skill=0.6),
        (1500,),
        ("macro_f1", "macro_precision", "macro_recall"),
    ),
    (
        "1,000 classes",
        partial(labels, classes=1000, skill=0.6),
        (5000,),
        ("macro_f1", "macro_precision", "macro_recall"),
    ),
    (
        "100 classes, long tail",
        partial(labels, classes=100, skill=0.6, skew=1),
        (500, 2000),
        ("macro_f1", "weighted_f1"),
    ),
    (
        "Binary, 10% positive",
        partial(probabilities, positives=0.1),
        (100, 1000),
        ("f1", "roc_auc", "average_precision", "log_loss", "ece"),
    ),
    ("Ranking", candidates, (10, 50), ("map", "mrr", "ndcg@10")),
    ("Generation", sentences, (10, 200), ("bleu", "chrf", "rougeL")),
    ("QA", answers, (10, 200), ("exact_match", "f1")),
    ("Similarity", similarities, (10, 30, 300), ("pearson", "spearman", "mse")),
]


def sample(simulate: Simulation, size: int, trial: int, system: int = 1) -> reporter.Result:
    return simulate(default_rng([trial, size, 0]), default_rng([trial, size, system]), size)


def coverage(trials: int) -> None:
    print("| Data | Items | Intervals that hold the true score |\n|---|--:|---|")
    for title, simulate, sizes, keys in CASES:
        true_scores = sample(
            simulate, POPULATION * (1 if simulate in (sentences, candidates) else 10), 0
        ).scores
        for size in sizes:
            held = dict.fromkeys(keys, 0)
            for trial in range(trials):
                table = sample(simulate, size, trial).intervals()
                for key in keys:
                    held[key] += table.loc[key, "low"] <= true_scores[key] <= table.loc[key, "high"]
            shares = ", ".join(f"`{key}` {count / trials:.0%}" for key, count in held.items())
            print(f"| {title} | {size:,} | {shares} |", flush=True)


def false_alarms(trials: int) -> None:
    print("\n| Data | Items | p below 0.05 | Any verdict |\n|---|--:|---|--:|")
    for title, simulate, sizes, keys in CASES:
        size = max((size for size in sizes if size <= 1500), default=None)
        if size is None:
            continue
        alarms, verdicts = dict.fromkeys(keys, 0), 0
        for trial in range(trials):
            systems = {f"system {i}": sample(simulate, size, trial, i) for i in (1, 2)}
            table = reporter.compare(systems, resamples=10).table().set_index("metric")
            verdicts += (table["p_adjusted"] < 0.05).any()
            for key in keys:
                alarms[key] += table.loc[key, "p_value"] < 0.05
        shares = ", ".join(f"`{key}` {count / trials:.0%}" for key, count in alarms.items())
        print(f"| {title} | {size:,} | {shares} | {verdicts / trials:.0%} |", flush=True)


def run(scale: float) -> None:
    for simulation in (coverage, false_alarms):
        simulation(max(int(TRIALS * scale), 1))
