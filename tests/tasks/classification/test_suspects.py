import numpy as np
import pytest

from reporter import InputError, compare, evaluate_classification
from tests.support.planted import with_flips


def test_a_hand_worked_case():
    # The usual confidence is 0.5 in "a" and 0.6 in "b": item z passes the latter and y does not.
    scores = [[0.9, 0.1], [0.45, 0.55], [0.15, 0.85], [0.3, 0.7], [0.5, 0.5]]
    found = evaluate_classification(list("aaabb"), y_score=scores, ids=list("xyzvw")).suspect_labels()
    assert found.to_dict("index") == {"z": {"truth": "a", "suggested": "b", "confidence": 0.85}}


@pytest.mark.parametrize("form", [lambda chances: chances, np.log])
def test_planted_flips_come_first_from_probabilities_or_logits(form):
    labels, chances = with_flips(0)
    found = evaluate_classification(labels, y_score=form(chances)).suspect_labels()
    assert (found.index[:80] < 100).mean() > 0.9
    assert found["confidence"].to_numpy() == pytest.approx(chances[found.index, found["suggested"]])


def test_one_score_suggests_either_class():
    found = evaluate_classification(
        [1, 1, 1, 0, 0, 0], y_score=[0.9, 0.9, 0.05, 0.1, 0.1, 0.99]
    ).suspect_labels()
    assert found.reset_index().to_numpy().tolist() == [[5, 0, 1, 0.99], [2, 1, 0, 0.95]]


def test_a_label_set_gets_the_disputed_labels_changed():
    truth, scores = [[1, 0], [1, 0], [0, 1], [0, 1]], [[0.9, 0.1], [0.9, 0.95], [0.1, 0.9], [0.2, 0.8]]
    found = evaluate_classification(np.array(truth), y_score=np.array(scores)).suspect_labels()
    assert found.to_dict("index") == {1: {"truth": [0], "suggested": [0, 1], "confidence": 0.95}}


def test_the_report_asks_for_a_recheck():
    labels, chances = with_flips(0, count=300, flips=10)
    assert "Labels to recheck" in evaluate_classification(labels, y_score=chances).to_html(examples=0)


def test_one_run_without_scores_cannot_tell():
    with pytest.raises(InputError, match="y_score"):
        evaluate_classification([0, 1], [1, 1]).suspect_labels()


def test_without_scores_every_run_must_agree_against_the_label():
    runs = {
        name: evaluate_classification(list("aaabbb"), list(own))
        for name, own in (("x", "abbbbb"), ("y", "aabbbb"))
    }
    found = compare(runs).suspect_labels()
    assert found.to_dict("index") == {2: {"truth": "a", "suggested": "b", "confidence": 0.75}}
