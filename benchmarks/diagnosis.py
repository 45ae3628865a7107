"""How often patterns and suspect labels find what was planted, and what the search costs."""

import time

import numpy as np
from cleanlab.filter import find_label_issues

import reporter
from benchmarks.harness import print_table
from tests.support.planted import PLANTED, with_flips, with_word


def run(scale: float) -> None:
    seeds, rows = range(max(round(200 * scale), 10)), []
    for lang, word in PLANTED.items():
        found = [any(each in word for each in with_word(seed, lang).patterns()["pattern"]) for seed in seeds]
        false = [not with_word(seed, lang, extra_error=0).patterns().empty for seed in seeds]
        large = with_word(0, lang, count=round(1e6 * scale), holders=round(3e4 * scale))
        start = time.process_time()
        large.patterns()
        rows.append(
            [lang, f"{np.mean(found):.1%}", f"{np.mean(false):.1%}", f"{time.process_time() - start:.1f}"]
        )
    header = [
        "Language",
        "Planted word found",
        "Any pattern in noise",
        f"CPU seconds on {len(large):,} items",
    ]
    print_table(f"Patterns, {len(seeds)} test sets", header, rows)

    rows = []
    for classes, skill in ((2, 3.0), (5, 3.0), (5, 2.0), (20, 3.0)):
        shares = np.mean([_flips_first(seed, classes, skill) for seed in seeds[:20]], axis=0)
        rows.append([f"{classes} classes, skill {skill:g}", *(f"{share:.1%}" for share in shares)])
    print_table(
        "Of 100 flipped labels, the share among the first 100 suspects", ["Set", "Ours", "cleanlab"], rows
    )


def _flips_first(seed: int, classes: int, skill: float) -> list[float]:
    labels, chances = with_flips(seed, classes=classes, skill=skill)
    ours = reporter.evaluate_classification(labels, y_score=chances).suspect_labels().index.to_numpy()
    theirs = find_label_issues(labels, chances, return_indices_ranked_by="self_confidence", n_jobs=1)
    return [np.count_nonzero(ranked[:100] < 100) / 100 for ranked in (ours, theirs)]
