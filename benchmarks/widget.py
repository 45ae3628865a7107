"""How long the explorer takes to answer an action on 100,000 items, drawing included."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import ipywidgets
import numpy as np

import reporter
from benchmarks.harness import Work, measure, print_table
from benchmarks.prose import text_pairs

ITEMS = 100_000
CLASSES = 50
CANDIDATES = 10
SUBJECTS = ("classification", "binary", "ranking", "candidates", "generation", "qa", "similarity")


def run(scale: float) -> None:
    count = int(ITEMS * scale)
    rows = []
    for task, systems in [*((task, 1) for task in SUBJECTS), ("classification", 2), ("generation", 2)]:
        seconds = dict(measure(exploring, task, systems, count, patience=0).scores)
        opening = seconds.pop("open")
        slowest = max(seconds, key=seconds.__getitem__)
        figures = (opening, np.median(list(seconds.values())), seconds[slowest])
        name = task if systems == 1 else f"{task}, compared"
        rows.append([name, str(len(seconds)), *(f"{figure:.2f}" for figure in figures), slowest])
    header = ["Task", "Actions", "Seconds to open", "Median action", "Slowest action", "Which"]
    print_table(f"The explorer on {count:,} items", header, rows)


def exploring(task: str, systems: int, count: int) -> Work:
    """Its scores are the seconds that each action took, the first time that it was taken."""
    results = {f"system {seed}": _evaluated(task, count, seed) for seed in range(systems)}
    subject = reporter.compare(results) if systems > 1 else results["system 0"]

    def work() -> dict[str, float]:
        started = time.perf_counter()
        widget = subject.widget()
        seconds = {"open": time.perf_counter() - started}
        for name, act in _actions(widget):
            started = time.perf_counter()
            act()
            seconds[name] = max(time.perf_counter() - started, seconds.get(name, 0))
        return seconds

    return work


def _actions(widget: Any) -> Iterator[tuple[str, Callable[[], object]]]:
    """In every tab: open it, move each of its controls, then each filter."""
    _, filters, tabs = widget.children
    for index, title in enumerate(tabs.titles):
        yield f"{title}: open", partial(setattr, tabs, "selected_index", index)
        for control in (*_leaves(tabs.children[index]), *_leaves(filters)):
            for act in _moves(control):
                yield f"{title}: {control.description}", act


def _leaves(widget: Any) -> Iterator[Any]:
    for child in widget.children:
        yield from _leaves(child) if isinstance(child, ipywidgets.Box) else [child]


def _moves(control: Any) -> list[Callable[[], object]]:
    """Away from the present value, and back to it."""
    if isinstance(control, ipywidgets.Button):
        return [] if control.disabled else [control.click]
    if isinstance(control, ipywidgets.Dropdown) and len(control.options) > 1:
        values = [control.options[1][1], control.options[-1][1]]
    elif isinstance(control, ipywidgets.IntSlider | ipywidgets.FloatSlider):
        values = [control.min, control.max]
    elif isinstance(control, ipywidgets.Text):
        values = ["the", "that was"]
    else:
        return []
    return [partial(setattr, control, "value", value) for value in (*values, control.value)]


def _evaluated(task: str, count: int, seed: int) -> Any:
    fixed, rng = np.random.default_rng(100), np.random.default_rng(seed)
    texts, outputs = text_pairs(count)
    domains = fixed.choice(["news", "chat", "law", "speech"], count)
    shared: dict[str, Any] = {"texts": texts, "metadata": {"domain": domains}}
    right = rng.random(count) < 0.7
    if task == "classification":
        truth = fixed.zipf(1.3, count) % CLASSES
        scores = np.exp(rng.normal(size=(count, CLASSES)) + 3 * np.eye(CLASSES)[truth])
        scores /= scores.sum(axis=1, keepdims=True)
        return reporter.evaluate_classification(truth, y_score=scores, labels=range(CLASSES), **shared)
    if task == "binary":
        truth = fixed.integers(0, 2, count)
        scores = 1 / (1 + np.exp(1 - 2 * truth + rng.normal(size=count)))
        return reporter.evaluate_classification(truth, y_score=scores, **shared)
    if task == "generation":
        outputs = np.where(rng.random(count) < 0.1, texts, outputs).tolist()
        return reporter.evaluate_generation(references=texts, predictions=outputs, **shared)
    if task == "qa":
        answers, guesses = ([" ".join(text.split()[:3]) for text in side] for side in (texts, outputs))
        predictions = np.where(right, answers, guesses).tolist()
        return reporter.evaluate_qa(answers=answers, predictions=predictions, **shared)
    if task == "similarity":
        ratings = fixed.random(count) * 5
        return reporter.evaluate_similarity(ratings, ratings + rng.normal(size=count), **shared)
    return _ranked(task, texts, domains.tolist(), fixed, rng)


def _ranked(task: str, texts: list[str], domains: list[str], fixed: Any, rng: Any) -> Any:
    queries = [f"q{number}" for number in range(len(texts))]
    shared: dict[str, Any] = {
        "texts": dict(zip(queries, texts, strict=True)),
        "metadata": {"domain": dict(zip(queries, domains, strict=True))},
    }
    grades = (fixed.random((len(queries), CANDIDATES)) < 0.2).astype(int)
    scores = grades + rng.normal(size=grades.shape)
    if task == "candidates":
        owners = np.repeat(queries, CANDIDATES)
        return reporter.evaluate_candidates(grades.ravel(), scores.ravel(), queries=owners, **shared)
    documents = [f"d{number}" for number in range(CANDIDATES)]
    qrels, ranking = (
        {
            query: dict(zip(documents, row, strict=True))
            for query, row in zip(queries, table.tolist(), strict=True)
        }
        for table in (grades, scores)
    )
    return reporter.evaluate_ranking(qrels, ranking, **shared)
