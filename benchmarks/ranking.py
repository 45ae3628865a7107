"""A TREC run from file to scores, against pytrec_eval; and ranking at ten times the size."""

import tempfile
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from benchmarks.harness import GROWTH_PATIENCE, Work, measure, print_growth, race

QUERIES = 7_000
DEPTH = 1_000
JUDGED = 10  # per query
COLLECTION = 8_841_823  # about the size of MS MARCO; a prime
CANDIDATE_LISTS = 100_000
CUTOFFS = (1, 5, 10, 100)
TREC_NAMES = {"map": "map", "mrr": "recip_rank", "ndcg": "ndcg", "r_precision": "Rprec"} | {
    f"{ours}@{k}": f"{theirs}_{k}"
    for ours, theirs in [
        ("map", "map_cut"),
        ("ndcg", "ndcg_cut"),
        ("precision", "P"),
        ("recall", "recall"),
        ("success", "success"),
    ]
    for k in CUTOFFS
}


def run(scale: float) -> None:
    queries, lists = max(int(QUERIES * scale), 1), max(int(CANDIDATE_LISTS * scale), 1)
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "qrels.txt"), Path(folder, "run.txt")
        write_collection(*paths, queries)
        title = f"TREC run of {queries * DEPTH:,} lines, file to scores"
        small = race(title, {"reporter": ours, "pytrec_eval": peer}, *paths)["reporter"]
        write_collection(*paths, 10 * queries)
        large = measure(ours, *paths, patience=GROWTH_PATIENCE)
    growth = {
        f"TREC run, {queries * DEPTH:,} lines": (small, large),
        f"Candidates, {lists:,} lists of 10": (measure(candidates, lists), measure(candidates, 10 * lists)),
    }
    print_growth("Ranking at ten times the size", growth)


def ours(qrels: Path, results: Path) -> Work:
    from reporter import evaluate_ranking

    return lambda: evaluate_ranking(qrels, results, k=CUTOFFS).scores


def peer(qrels: Path, results: Path) -> Work:
    import pytrec_eval

    def work() -> dict[str, float]:
        with qrels.open() as judgments, results.open() as lines:
            evaluator = pytrec_eval.RelevanceEvaluator(
                pytrec_eval.parse_qrel(judgments), set(TREC_NAMES.values())
            )
            per_query = evaluator.evaluate(pytrec_eval.parse_run(lines)).values()
        return {key: float(np.mean([each[name] for each in per_query])) for key, name in TREC_NAMES.items()}

    return work


def candidates(lists: int) -> Work:
    from reporter import evaluate_candidates

    labels = np.tile(np.arange(10) == 0, lists)
    scores = np.random.default_rng(0).normal(size=len(labels)) + 2 * labels
    return lambda: evaluate_candidates(labels, scores, group_size=10).scores


def write_collection(qrels: Path, results: Path, queries: int) -> None:
    """Like a BM25 run on MS MARCO: numeric ids, scores with some ties, and judgments mostly near the top."""
    rng = np.random.default_rng(0)
    with qrels.open("wb") as judgments, results.open("wb") as lines:
        for first in range(0, queries, 500):
            count = min(500, queries - first)
            ids = 100_000 + 37 * np.arange(first, first + count)
            # Steps around a prime never return to a document. Those past DEPTH are not retrieved.
            start, step = rng.integers(1, COLLECTION, (2, count, 1))
            documents = (start + step * np.arange(2 * DEPTH)) % COLLECTION
            # At five decimals, the peer's float32 keeps these scores apart just as float64 does.
            scores = -np.sort(-rng.gamma(9, 1.5, (count, DEPTH))).round(5)
            ranks = np.tile(np.arange(1, DEPTH + 1), count)
            _write(
                lines, ids.repeat(DEPTH), "Q0", documents[:, :DEPTH].ravel(), ranks, scores.ravel(), "bm25"
            )
            gaps = rng.integers(1, 2 ** np.arange(1, JUDGED + 1), (count, JUDGED), endpoint=True) // 2 + 1
            judged = np.take_along_axis(documents, gaps.cumsum(axis=1) - 1, axis=1)
            _write(judgments, ids.repeat(JUDGED), "0", judged.ravel(), rng.integers(4, size=judged.size))


def _write(file: BinaryIO, *fields: Any) -> None:
    columns = [pa.repeat(field, len(fields[0])) if isinstance(field, str) else field for field in fields]
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter=" ", quoting_style="none")
    pyarrow.csv.write_csv(pa.table(columns, names=list(map(str, range(len(columns))))), file, options)
