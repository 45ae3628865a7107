import numpy as np
import pytest
from scipy import stats

from reporter import evaluate_similarity
from tests.support.systems import codes, system


@pytest.mark.parametrize("seed", range(15))
def test_agrees_with_scipy(seed):
    rng = np.random.default_rng(seed)
    truth = np.append(rng.integers(0, 6, 40), [0, 5]).astype(float)
    prediction = np.round(truth + rng.normal(0, 2, 42), seed % 3) + 1e6 * (seed == 0)
    expected = {
        "pearson": stats.pearsonr(truth, prediction).statistic,
        "spearman": stats.spearmanr(truth, prediction).statistic,
        "mse": np.mean((truth - prediction) ** 2),
        "mae": np.mean(np.abs(truth - prediction)),
    }
    assert dict(evaluate_similarity(truth, prediction).scores) == pytest.approx(expected, abs=1e-9, rel=1e-12)


def test_a_constant_input_is_explained():
    result = evaluate_similarity([1, 2, 3], [0.1, 0.1, 0.1])
    assert np.isnan(result.scores["pearson"]) and np.isnan(result.scores["spearman"])
    assert result.to_dict()["systems"][0]["scores"]["pearson"] is None
    assert codes(result) == ["constant-input"]
    assert "undefined" in result.to_html()


def test_predictions_on_another_scale():
    truth = np.linspace(0, 5, 50)
    assert codes(evaluate_similarity(truth, truth / 5 + 0.1 * np.sin(truth * 9))) == ["scale-mismatch"]


def test_healthy_data_has_no_findings():
    assert codes(system("similarity")) == []


def test_one_outlier_is_not_another_scale():
    truth = np.linspace(0, 5, 200)
    assert codes(evaluate_similarity(truth, np.append(99, truth[1:]))) == []


def test_a_shuffled_slice_is_weak_whatever_the_scale():
    rng = np.random.default_rng(0)
    truth, part = rng.random(400) * 5, np.arange(400) % 4
    prediction = np.where(part == 0, rng.random(400), truth / 5)
    assert "weak-slice" in codes(evaluate_similarity(truth, prediction, metadata={"part": part}))


def test_distances_look_reversed():
    (found, *_) = evaluate_similarity(range(20), range(20, 0, -1)).findings
    assert (found.code, found.evidence["reversed"]) == ("reversed-scores", pytest.approx(1))
