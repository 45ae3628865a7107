"""What comparisons cost as systems, runs and classes grow."""

from typing import Any

import numpy as np

from benchmarks.harness import Work, measure, print_growth, print_table


def _runs(systems: int, runs: int, items: int, classes: int) -> dict[str, list[Any]]:
    from reporter import evaluate_classification

    rng = np.random.default_rng(0)
    truth, domains = rng.integers(0, classes, items), {"domain": rng.choice(list("abcde"), items)}

    def run(skill: float) -> Any:
        guesses = np.where(rng.random(items) < skill, truth, rng.integers(0, classes, items))
        return evaluate_classification(truth, guesses, metadata=domains)

    return {
        f"system {number}": [run(0.7 + 0.01 * number / systems) for _ in range(runs)]
        for number in range(systems)
    }


def comparing(systems: int, runs: int, items: int, classes: int, output: str) -> Work:
    from reporter import compare

    results = _runs(systems, runs, items, classes)

    def work() -> dict[str, float]:
        return {"size": len(getattr(compare(results), output)())}

    return work


def run(scale: float) -> None:
    items = int(10_000 * scale)
    shapes = {"10 → 100 systems": ((10, 1), (100, 1)), "2 systems, 5 → 50 runs each": ((2, 5), (2, 50))}
    pairs = {}
    for title, sizes in shapes.items():
        small, large = (measure(comparing, *size, items, 20, "to_pdf") for size in sizes)
        pairs[title] = small, large
    print_growth(f"A comparison's PDF, {items:,} items in 20 classes", pairs)
    classes = int(50_000 * scale)
    wide = measure(comparing, 2, 1, 4 * classes, classes, "table")
    print_table(
        f"Two systems on {4 * classes:,} items in {classes:,} classes",
        ["Output", "Seconds", "CPU seconds", "Peak MB"],
        [["table()", f"{wide.seconds:.2f}", f"{wide.cpu_seconds:.2f}", f"{wide.megabytes:,.0f}"]],
    )
