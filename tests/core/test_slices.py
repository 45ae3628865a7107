from datetime import timedelta
from uuid import UUID

import numpy as np
import pandas as pd
import pytest

from reporter import InputError, evaluate_classification
from tests.support.systems import codes, finding


def marked(right, **metadata):
    truth = np.arange(len(right)) % 2
    return evaluate_classification(truth, np.where(right, truth, 1 - truth), metadata=metadata)


def test_a_slice_scores_as_its_rows_alone():
    truth, prediction, group = (
        np.array(list("aabbccab")),
        np.array(list("abbbcaaz")),
        np.array(list("xxxxyyyy")),
    )
    table = evaluate_classification(truth, prediction, metadata={"group": group}).by("group")
    for name in "xy":
        alone = evaluate_classification(truth[group == name], prediction[group == name])
        assert table.loc[name].to_dict() == {"count": 4, **alone.scores}


def test_numbers_are_binned_and_missing_values_kept():
    table = marked(np.ones(42, bool), size=[*range(1, 41), None, None]).by("size")
    assert table["count"].to_dict() == {"1–10": 10, "11–20": 10, "21–30": 10, "31–40": 10, "(missing)": 2}


def test_a_few_numbers_are_not_binned():
    assert marked(np.ones(6, bool), year=[2024, 2023] * 3).by("year").index.tolist() == [2023, 2024]


def test_bins_when_most_values_are_the_same():
    assert marked(np.ones(100, bool), size=[*range(12), *[99] * 88]).by("size")["count"].to_dict() == {
        "0–11": 12,
        "99": 88,
    }


def test_text_length_is_a_slice_without_metadata():
    result = evaluate_classification([0, 1] * 20, [0] * 40, texts=["x" * n for n in range(1, 41)])
    assert result.by("text_length")["count"].tolist() == [10] * 4


def test_an_unknown_column_lists_the_known_ones():
    with pytest.raises(InputError, match=r"no column “topic”.*“size”"):
        marked(np.ones(2, bool), size=[1, 2]).by("topic")


def test_a_weak_slice_is_named():
    rng = np.random.default_rng(0)
    source = rng.choice(["web", "mail", "phone"], 900)
    found = finding(
        marked(rng.random(900) < np.where(source == "phone", 0.65, 0.9), source=source), "weak-slice"
    )
    assert [each["slice"] for each in found.evidence["slices"]] == ["phone"]
    assert all(source[row] == "phone" for row in found.evidence["ids"])


@pytest.mark.parametrize("accuracy", [0.7, 0.98])
def test_trying_many_slices_raises_few_false_alarms(accuracy):
    rng = np.random.default_rng(1)
    results = (
        marked(
            rng.random(1500) < accuracy,
            **{f"c{i}": rng.integers(0, 10, 1500) for i in range(5)},
            fine=rng.integers(0, 50, 1500).astype(str),
        )
        for _ in range(60)
    )
    assert sum("weak-slice" in codes(result) for result in results) <= 6


def test_a_slice_with_high_accuracy_but_no_f1_is_weak():
    rng = np.random.default_rng(0)
    site = np.repeat(["a", "b", "c"], 2000)
    truth = rng.random(6000) < np.where(site == "a", 0.05, 0.5)
    prediction = np.where(rng.random(6000) < 0.88, truth, ~truth) & (site != "a")
    found = finding(evaluate_classification(truth, prediction, metadata={"site": site}), "weak-slice")
    assert (found.evidence["slices"][0]["slice"], found.evidence["slices"][0]["score"]) == ("a", 0)


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        (pd.period_range("2024-01", periods=2, freq="M"), ["2024-01", "2024-02"]),
        (pd.Series(pd.cut([1, 9], [0, 5, 10])), ["(0, 5]", "(5, 10]"]),
        ([timedelta(days=1), timedelta(days=2)], ["1 day, 0:00:00", "2 days, 0:00:00"]),
        ([UUID(int=1), UUID(int=2)], [str(UUID(int=1)), str(UUID(int=2))]),
        (np.array([0.1, 0.2], np.float32), [0.1, 0.2]),
    ],
)
def test_metadata_values_read_as_the_user_knows_them(values, labels):
    assert marked(np.ones(2, bool), column=values).by("column").index.tolist() == labels


def test_a_column_with_a_number_for_its_name():
    result = evaluate_classification([0, 1], [0, 1], metadata=pd.DataFrame({0: ["x", "y"]}))
    assert result.by(0).index.tolist() == ["x", "y"]
