from dataclasses import replace
from unicodedata import normalize

import pytest

from reporter import QAResult, concat, load
from tests.support.texts import finding
from tests.tasks.qa.test_qa import qa


@pytest.mark.parametrize(
    ("rules", "answers", "prediction", "differs"),
    [
        ("auto", ["10 degrees"], "-10 degrees", True),
        ("auto", ["36"], "3.6", True),
        ("auto", ["1.25"], "12.5", True),
        ("auto", ["36", "3.6"], "3.6", False),
        ("auto", ["1,000"], "1000.", False),
        ("auto", ["3:30"], "330", False),
        ("auto", ["B-52"], "B52", False),
        ("auto", ["3,5"], "3.5", False),
        ("mlqa-de", ["1.000"], "1000", False),
        ("mlqa-de", ["3,5"], "35", True),
        ("mlqa-zh", ["零下3.5度"], "零下35度", True),
    ],
)
def test_only_a_sign_or_point_makes_numbers_differ(rules, answers, prediction, differs):
    result = qa([answers], [prediction], rules=rules)
    assert result.scores["exact_match"] == 1
    assert bool(finding(result, "numbers-differ")) == differs


def faulty():
    return qa(["36", "São Paulo", "Köln", "x"], ["3.6", normalize("NFD", "São Paulo"), "Köln", "y"])


def test_faults_give_their_cost_without_text(tmp_path):
    faulty().save(tmp_path / "saved.zip", texts=False)
    result = load(tmp_path / "saved.zip")
    assert finding(result, "numbers-differ").evidence == {"ids": [0], "count": 1, "exact_match_without": 0.25}
    forms = finding(result, "unicode-forms").evidence
    assert (forms["ids"], forms["metric"], forms["score_if_composed"]) == ([1], "exact_match", 0.75)


def test_one_form_on_both_sides_is_no_fault():
    texts = [normalize("NFD", "Köln")]
    assert not finding(qa(texts, texts), "unicode-forms")


def test_results_without_the_columns_of_these_checks():
    evaluation = faulty()._evaluation
    added = [name for name in evaluation.items.column_names if name.startswith(("numbers", "ends", "gain"))]
    old = QAResult(replace(evaluation, items=evaluation.items.drop_columns(added)))
    assert not finding(old, "numbers-differ")
    assert finding(concat([old, faulty()]), "numbers-differ").evidence["ids"] == [4]
