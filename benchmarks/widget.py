"""The explorer: CPU times of a notebook's kernel and of Chromium's main thread, and the file's size."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import reporter
from benchmarks.harness import Work, measure, print_table
from benchmarks.prose import text_pairs

ITEMS = 100_000
CLASSES = 50
CANDIDATES = 10
TASKS = ("classification", "binary", "ranking", "candidates", "generation", "qa", "similarity")
SUBJECTS = [
    *((task, 1, ITEMS) for task in TASKS),
    ("classification", 2, ITEMS),
    ("generation", 2, ITEMS),
    ("classification", 1, 10 * ITEMS),
]
# Follows a link, and waits until its items are drawn.
CLICK = """async (link) => {
    link.click();
    while (document.querySelector(".r-panel").ariaBusy) await new Promise((done) => setTimeout(done));
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
}"""
CLICKS = 12


def run(scale: float) -> None:
    rows = []
    for task, systems, count in SUBJECTS:
        found = measure(exploring, task, systems, int(count * scale), patience=0).scores
        name = task if systems == 1 else f"{task}, compared"
        rows.append([name, f"{int(count * scale):,}", *(f"{value:.2f}" for value in found.values())])
    print_table("The explorer, in seconds", ["Task", "Items", *found], rows)


def exploring(task: str, systems: int, count: int) -> Work:
    results = {f"system {seed}": _evaluated(task, count, seed) for seed in range(systems)}
    subject = reporter.compare(results) if systems > 1 else results["system 0"]
    return lambda: _in_notebook(subject) | _in_file(subject)


def _in_notebook(subject: Any) -> dict[str, float]:
    started = time.process_time()
    widget = subject.widget()
    outline = widget._reply("outline", 0)
    widget._reply("answer", {})
    opening, seconds = time.process_time() - started, []
    for view in _views(outline):
        started = time.process_time()
        widget._reply("answer", view)
        seconds.append(time.process_time() - started)
    return {"Widget opens": opening, "Slowest action": max(seconds)}


def _views(outline: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Each facet and slider, each order, and two searches."""
    for key, facet in outline["facets"].items():
        yield from ({"filters": [(key, code)]} for code in (0, len(facet["labels"]) - 1))
    yield from ({"order": order} for order in range(len(outline["orders"])))
    yield from ({"search": words} for words in ("the", "that was"))


def _in_file(subject: Any) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        subject.to_html(path := Path(folder) / "report.html")
        return _in_browser(path)


def _in_browser(path: Path) -> dict[str, float]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})

        def busy() -> float:
            metrics = session.send("Performance.getMetrics")["metrics"]
            return float(next(each["value"] for each in metrics if each["name"] == "TaskDuration"))

        page.goto(f"{path.as_uri()}#items=0")
        page.wait_for_function("!!document.querySelector('.r-entry')", polling=200)
        opening, clicks = busy(), []
        links = page.evaluate("document.querySelectorAll('[data-items]').length")
        for place in np.linspace(0, links - 1, CLICKS).astype(int):
            started = busy()
            page.evaluate(f"({CLICK})(document.querySelectorAll('[data-items]')[{place}])")
            clicks.append(busy() - started)
        return {"File, MB": path.stat().st_size / 1e6, "File opens": opening, "Slowest click": max(clicks)}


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
