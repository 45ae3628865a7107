"""Inputs that are wide rather than long: many score columns, and many slice values."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.classification import labels
from benchmarks.harness import Work, measure, print_table

_COLUMNS = 1_000


def score_columns(path: Path) -> Work:
    """The command, from the file to its summary."""
    from typer.testing import CliRunner

    from reporter._cli.main import build_app

    def work() -> dict[str, float]:
        outcome = CliRunner().invoke(build_app(), ["classification", str(path)], catch_exceptions=False)
        assert outcome.exit_code == 0, outcome.output
        return {}

    return work


def slice_values(items: int, values: int) -> Work:
    from reporter import evaluate_classification

    users = [f"user {number % values}" for number in range(items)]
    result = evaluate_classification(*labels(items), metadata={"user": users})
    return lambda: {"size": len(result.to_pdf(by=["user"]))}


def _write_scores(path: Path, items: int) -> None:
    rng = np.random.default_rng(0)
    names = [f"class_{number}" for number in range(_COLUMNS)]
    table = pd.DataFrame(rng.dirichlet(np.ones(_COLUMNS), items), columns=names)
    table.insert(0, "label", rng.choice(names, items))
    table.to_csv(path, index=False, float_format="%.5f")


def run(scale: float) -> None:
    items, values = int(10_000 * scale), int(25_000 * scale)
    with tempfile.TemporaryDirectory() as folder:
        _write_scores(path := Path(folder, "scores.csv"), items)
        title = f"{items:,} items with {_COLUMNS:,} score columns ({path.stat().st_size / 1e6:.0f} MB)"
        results = {title: measure(score_columns, path)}
    for count in (50, values):
        results[f"A PDF with {count:,} slice values"] = measure(slice_values, 4 * values, count)
    rows = [
        [title, f"{each.seconds:.2f}", f"{each.cpu_seconds:.2f}", f"{each.megabytes:,.0f}"]
        for title, each in results.items()
    ]
    print_table("Wide inputs", ["Work", "Seconds", "CPU seconds", "Peak MB"], rows)
