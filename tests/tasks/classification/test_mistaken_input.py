import numpy as np
import pytest

from reporter import evaluate_classification
from tests.support.systems import codes, finding


@pytest.mark.parametrize("mark", ["-", -1, -100])
def test_a_placeholder_states_the_score_that_ignoring_it_gives(mark):
    first, second = ("a", "b") if mark == "-" else (0, 1)
    truth, predicted = [first, second, second, mark], [first, second, first, first]
    found = finding(evaluate_classification(truth, predicted), "placeholder-label")
    ignoring = evaluate_classification(truth, predicted, ignore=[mark])
    assert found.evidence["score_without"] == pytest.approx(ignoring.scores["macro_f1"])
    assert f"--ignore={mark}" in found.message
    assert "placeholder-label" not in codes(ignoring)


@pytest.mark.parametrize(("truth", "predicted"), [([-1, 1, 1], [1, 1, 1]), ([-1, 0, 1], [-1, 0, 0])])
def test_minus_one_may_be_a_class(truth, predicted):
    assert "placeholder-label" not in codes(evaluate_classification(truth, predicted))


@pytest.mark.parametrize(
    ("labels", "are_tags"),
    [(["B-PER", "I-PER", "O"], True), (["B-movie", "drama", "O"], False), (["S-1", "M-1"], False)],
)
def test_tags(labels, are_tags):
    assert ("labels-are-tags" in codes(evaluate_classification(labels, labels))) == are_tags


def test_one_class_is_a_trivial_test():
    assert "trivial-test" in codes(evaluate_classification(["a"] * 5, ["a"] * 5))


def test_the_other_classes_probability_is_reversed_but_noise_is_not():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=200)
    scores = np.clip(0.3 + 0.4 * truth + rng.normal(0, 0.2, 200), 0, 1)
    right, wrong, noise = (
        evaluate_classification(truth, y_score=each) for each in (scores, 1 - scores, rng.random(200))
    )
    assert finding(wrong, "reversed-scores").evidence["reversed"] == pytest.approx(right.scores["roc_auc"])
    assert "reversed-scores" not in [*codes(right), *codes(noise)]


@pytest.mark.parametrize(("copies", "severity"), [(1, "info"), (30, "warning")])
def test_a_gap_is_a_warning_only_beyond_chance(copies, severity):
    truth, predicted = list("a" * 20 + "bbbccc"), list("a" * 20 + "bbcccc")
    found = finding(evaluate_classification(truth * copies, predicted * copies), "check-small-classes")
    assert found.severity == severity


def test_each_named_class_has_an_example_among_the_first():
    result = evaluate_classification(list("aaaaaabbbbbccccdd"), ["d"] * 17)
    assert finding(result, "never-predicted").evidence["ids"][:3] == [0, 6, 11]


def test_a_report_judges_a_slice_of_one_class_by_accuracy():
    truth = ["a"] * 200 + ["b", "c"] * 50
    result = evaluate_classification(truth, ["b", *truth[1:]], metadata={"kind": ["x"] * 200 + ["y"] * 100})
    assert result.by("kind").loc["x", "macro_f1"] == pytest.approx(0.499, abs=1e-3)
    page = result.to_markdown(by="kind")
    assert "0.995" in page
    assert "0.499" not in page
