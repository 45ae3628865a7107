"""How often intervals hold the true score, and how often equal systems get a verdict."""

from benchmarks.calibration import clusters, items, runs

TRIALS = 500


def run(scale: float) -> None:
    for table in (items.coverage, items.false_alarms, runs.verdicts, clusters.coverage):
        table(max(int(TRIALS * scale), 1))
        print()
