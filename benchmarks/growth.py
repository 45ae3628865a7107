"""Each task at its usual size and at ten times that size."""

import tempfile
from functools import partial
from pathlib import Path

from benchmarks import workloads
from benchmarks.generation import our_paired_test
from benchmarks.harness import GROWTH_PATIENCE, Work, measure, print_growth
from benchmarks.prose import write_pairs

_SUMMARY = {"tokens": 60, "sentences": 3}
_WORKLOADS: dict[str, tuple[workloads.Workload, int]] = {
    "BLEU": (partial(workloads.generation, metrics=("bleu",)), 100_000),
    "chrF": (partial(workloads.generation, metrics=("chrf",)), 10_000),
    "ROUGE": (partial(workloads.generation, metrics=("rouge",), **_SUMMARY), 10_000),
    "QA": (workloads.qa, 100_000),
    "Classification": (workloads.classification, 5_000_000),
    "Similarity": (workloads.similarity, 100_000),
}


def scoring(workload: workloads.Workload, folder: Path, count: int) -> Work:
    evaluate = workload(folder, count)
    return lambda: evaluate().scores


def run(scale: float) -> None:
    pairs = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # Written here, so that making the text does not count toward a contestant's memory.
        segments = [write_pairs(folder, int(100_000 * scale) * times) for times in (1, 10)]
        for times in (1, 10):
            write_pairs(folder, int(10_000 * scale) * times)
            write_pairs(folder, int(10_000 * scale) * times, **_SUMMARY)
        for title, (workload, usual) in _WORKLOADS.items():
            count = int(usual * scale)
            small, large = (
                measure(scoring, workload, folder, count * times, patience=GROWTH_PATIENCE)
                for times in (1, 10)
            )
            pairs[f"{title}, {count:,} items"] = small, large
        small, large = (measure(our_paired_test, path, patience=GROWTH_PATIENCE) for path in segments)
        pairs[f"Paired test on BLEU, {int(100_000 * scale):,} items"] = small, large
    print_growth("Ten times the size", pairs)
