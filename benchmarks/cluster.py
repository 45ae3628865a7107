"""Dask: what the client receives and holds for each item, and an input larger than the workers' memory."""

import logging
import pickle
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

import reporter
from benchmarks.harness import Work, measure, print_table
from benchmarks.prose import text_pairs

WORKERS = 2
WORKER_BYTES = 512_000_000
_PARTS = 20
_LARGE_PART_ROWS = 12_500
_DOCUMENTS, _CANDIDATES, _CLASSES = 100, 10, 10

_ITEMS = {
    "Classification": 1_000_000,
    "Classification, 10 scores an item": 1_000_000,
    "Similarity": 1_000_000,
    "Ranking, 100 documents a query": 40_000,
    "Candidates, 10 a query": 200_000,
    "Generation, all default metrics": 100_000,
    "QA": 200_000,
}


def run(scale: float) -> None:
    from distributed import LocalCluster

    with (
        TemporaryDirectory() as folder,
        LocalCluster(
            n_workers=WORKERS,
            threads_per_worker=1,
            memory_limit=WORKER_BYTES,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=folder,
            silence_logs=logging.ERROR,
        ) as cluster,
    ):
        _bytes_per_item(cluster.scheduler_address, Path(folder), scale)
        _larger_than_memory(cluster.scheduler_address, Path(folder), scale)


def _bytes_per_item(address: str, folder: Path, scale: float) -> None:
    rows = []
    for number, (task, full) in enumerate(_ITEMS.items()):
        count, parts = max(int(full * scale), _PARTS), folder / str(number)
        frame = _frame(task, count)
        parts.mkdir()
        for part, positions in enumerate(np.array_split(np.arange(len(frame)), _PARTS)):
            frame.iloc[positions].to_parquet(parts / f"part-{part}.parquet", index=False)
        found = measure(_on_cluster, address, task, parts, patience=0).scores
        _check(task, found, _evaluate(task, frame).scores)
        sizes = frame.memory_usage(deep=True).sum(), found["received"], found["held"]
        rows.append([task, f"{found['items']:,}", *(f"{size / found['items']:,.0f}" for size in sizes)])
    print_table("Dask: bytes per item", ["Task", "Items", "Input", "Received", "Held by the result"], rows)


def _larger_than_memory(address: str, folder: Path, scale: float) -> None:
    references, predictions = text_pairs(_LARGE_PART_ROWS, tokens=60)
    pairs = pd.DataFrame({"reference": references, "prediction": predictions}, dtype="string[pyarrow]")
    parts, size, count = folder / "large", 0, 0
    parts.mkdir()
    while size < 1.25 * WORKERS * WORKER_BYTES * scale:
        # A first word of its own makes each part's lines new, and leaves its BLEU that of every other.
        part = f"Part{count} " + pairs
        part.to_parquet(parts / f"part-{count}.parquet", index=False)
        size, count = size + part.memory_usage(deep=True).sum(), count + 1
    result = measure(_on_cluster, address, "BLEU", parts, patience=0)
    _check("BLEU", result.scores, _evaluate("BLEU", part).scores)
    cells = {
        "Segments": count * len(pairs),
        "Input MB": size / 1e6,
        "Workers' limit, MB": WORKERS * WORKER_BYTES / 1e6,
        "Seconds": result.seconds,
        "Client CPU seconds": result.cpu_seconds,
        "Received MB": result.scores["received"] / 1e6,
        "Held MB": result.scores["held"] / 1e6,
        "Client peak MB": result.megabytes,
    }
    title = "Dask: BLEU with intervals and findings, on more text than the workers may hold"
    print_table(title, list(cells), [[f"{value:,.0f}" for value in cells.values()]])


def _on_cluster(address: str, task: str, parts: Path) -> Work:
    import dask.dataframe as dd
    from distributed import Client, Future

    client, received, fetch = Client(address), [], Future.result

    def counted(future: Any) -> Any:
        value = fetch(future)
        received.append(len(pickle.dumps(value)))
        return value

    Future.result = counted

    def work() -> Mapping[str, float]:
        with client:
            result = _evaluate(task, dd.read_parquet(parts))
        if task == "BLEU":
            result.to_dict()
        sizes = {"items": len(result), "received": sum(received), "held": result._evaluation.items.nbytes}
        return {**result.scores, **sizes}

    return work


def _check(task: str, found: Mapping[str, float], expected: Mapping[str, float]) -> None:
    for key, value in expected.items():
        if not abs(found[key] - value) <= 1e-9:
            sys.exit(f"{task}: {key} is {found[key]!r} on Dask, but {value!r} on one machine.")


def _frame(task: str, count: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    if task.startswith(("Generation", "QA")):
        references, predictions = text_pairs(count, tokens=8 if task == "QA" else 25)
        return pd.DataFrame({"reference": references, "prediction": predictions}, dtype="string[pyarrow]")
    if task.startswith(("Ranking", "Candidates")):
        size = _DOCUMENTS if task.startswith("Ranking") else _CANDIDATES
        relevance = (rng.random(count * size) < 1.5 / size).astype(int)
        rows = np.arange(count * size)
        scores = relevance + rng.normal(size=len(rows))
        return pd.DataFrame(
            {"query_id": rows // size, "doc_id": rows, "relevance": relevance, "score": scores}
        )
    if task == "Similarity":
        truth = rng.integers(0, 11, count) / 2
        return pd.DataFrame({"truth": truth, "prediction": truth + rng.normal(size=count)})
    scores = rng.dirichlet(np.ones(_CLASSES), count)
    names = np.array([f"class {number}" for number in range(_CLASSES)])
    truth = np.where(rng.random(count) < 0.7, scores.argmax(axis=1), rng.integers(0, _CLASSES, count))
    labels = pd.DataFrame({"truth": names[truth], "prediction": names[scores.argmax(axis=1)]})
    return labels.join(pd.DataFrame(scores, columns=names)) if "scores" in task else labels


def _evaluate(task: str, frame: Any) -> Any:
    """The same call for a pandas frame and a Dask one."""
    calls: dict[str, Callable[[], Any]] = {
        "Classification": lambda: reporter.evaluate_classification(
            frame.truth, frame.prediction, y_score=frame[frame.columns[2:]] if "scores" in task else None
        ),
        "Similarity": lambda: reporter.evaluate_similarity(frame.truth, frame.prediction),
        "Ranking": lambda: reporter.evaluate_ranking(
            frame[frame.relevance > 0][["query_id", "doc_id", "relevance"]], frame.drop(columns="relevance")
        ),
        "Candidates": lambda: reporter.evaluate_candidates(
            frame.relevance, frame.score, queries=frame.query_id
        ),
        "Generation": lambda: reporter.evaluate_generation(
            references=frame.reference, predictions=frame.prediction
        ),
        "BLEU": lambda: reporter.evaluate_generation(
            references=frame.reference, predictions=frame.prediction, metrics=["bleu"]
        ),
        "QA": lambda: reporter.evaluate_qa(answers=frame.reference, predictions=frame.prediction),
    }
    return calls[task.partition(",")[0]]()
