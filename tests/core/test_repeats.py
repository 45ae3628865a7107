import numpy as np
import pytest

from reporter import concat, evaluate_classification, evaluate_generation
from tests.support.systems import codes, finding


def run(truth, seed, hard=None, **options):
    truth = np.asarray(truth)
    wrong = np.random.default_rng(seed).random(len(truth)) < (0.2 if hard is None else hard)
    return evaluate_classification(truth, np.where(wrong, truth + 1, truth) % (truth.max() + 1), **options)


def test_five_seeds_are_noticed_and_pointed_to_runs():
    truth = np.random.default_rng(0).integers(0, 3, 60)
    found = finding(concat(run(truth, seed) for seed in range(5)), "repeated-items")
    assert found.evidence == {"results": [1, 2, 3, 4, 5], "items": 60}
    assert found.severity == "warning" and "compare()" in found.message


def test_seeds_on_a_sorted_test_set_are_known_by_their_shared_errors():
    hard = np.random.default_rng(9).beta(0.3, 1, 400)
    assert "repeated-items" in codes(concat(run([0] * 200 + [1] * 200, seed, hard) for seed in range(2)))


def test_the_same_references():
    references = [f"sentence number {number}" for number in range(20)]
    parts = [evaluate_generation(references=references, predictions=[word] * 20) for word in ("a", "number")]
    assert "repeated-items" in codes(concat(parts))


@pytest.mark.parametrize(
    "truth",
    [[1] * 300, [0, 1] * 150, [0, 0, 1, 1, 2] * 60, np.repeat(np.arange(30), 10), [0, 1, 1, 0, 1, 0]],
    ids=["one class", "alternating", "cycling", "sorted", "tiny"],
)
def test_shards_that_share_their_labels_by_design_or_chance(truth):
    assert "repeated-items" not in codes(concat(run(truth, seed) for seed in range(10)))


def test_texts_tell_shards_with_the_same_labels_apart():
    truth = np.random.default_rng(0).integers(0, 3, 60)
    parts = [run(truth, seed, texts=["word " * (row + seed) for row in range(60)]) for seed in range(2)]
    assert "repeated-items" not in codes(concat(parts))
