import pyarrow as pa
import pytest

from reporter import InputError
from reporter._core.text import extraction
from reporter._core.text.extraction import check_extract, extracted


def answer(text, extract, *labels):
    found = extracted(pa.array([text], pa.large_string()), extract, {label: label for label in labels})
    return "several" if found.several[0] else found.answers[0].as_py()


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("That is $1,200.00.", "1200"),
        ("3 boxes make\n#### 1200", "1200"),
        ("a loss of -$5", "-5"),
        ("所以答案是−0.50。", "-0.5"),
        ("答案：１２", "12"),
        ("10-5", "5"),
        ("COVID-19", "19"),
        ("1,2,3", "3"),
        ("about .5", "0.5"),
        ("Step one.5", "5"),
        ("-0.0", "0"),
        ("1e-05", "0.00001"),
        (r"\boxed{12{,}000}", "12000"),
        ("4 m²", "4"),
        ("9" * 40, "9" * 40),
        ("seven", None),
        (None, None),
    ],
)
def test_the_last_number_by_value(text, number):
    assert answer(text, "number") == number


@pytest.mark.parametrize(
    ("text", "labels", "label"),
    [
        ("It is Positive. Yes, positive!", ["positive", "negative"], "positive"),
        ("positive or negative", ["positive", "negative"], "several"),
        ("positively nonnegative", ["positive", "negative"], None),
        ("Not entailment.", ["entailment", "not_entailment"], "not_entailment"),
        ("not_spam", ["spam", "ham"], None),
        ("_spam_", ["spam", "ham"], "spam"),
        ("B is a good choice", ["A", "B"], "B"),
        ("答案是B。", ["A", "B"], "B"),
        ("这条评论是不满意的", ["满意", "不满意"], "不满意"),
        ("I give 2, with confidence 0.1", ["0", "1", "2"], "2"),
        ("It is -1", ["1", "-1"], "-1"),
        ("Use C++.", ["C", "C++"], "C++"),
        ("a Dog", ["dog", "Dog"], "Dog"),
        ("a DOG", ["dog", "Dog"], "several"),
        ("STRASSE", ["Straße", "Weg"], "Straße"),
    ],
)
def test_the_one_label_that_is_named(text, labels, label):
    assert answer(text, "label", *labels) == label


@pytest.mark.parametrize(
    ("text", "pattern", "group"),
    [
        ("answer is (A). No, answer is B.", r"answer is \(?([A-D])", "B"),
        ("so: Oslo ", r":(.*)", "Oslo"),
        ("Oslo", r"(.*)", "Oslo"),
        ("A or C", r"[A-D]", "C"),
        ("pick 2", r"choose (\d)|pick (\d)", "2"),
        ("so: ", r":(.*)", None),
    ],
)
def test_the_group_of_the_last_match(text, pattern, group):
    assert answer(text, pattern) == group


@pytest.mark.parametrize("extract", ["numbers", "", "(", 3, len])
def test_a_mistaken_extract_is_refused(extract):
    with pytest.raises(InputError, match="--extract"):
        check_extract(extract)


def test_a_pattern_that_never_ends_is_stopped(monkeypatch):
    monkeypatch.setattr(extraction, "_SECONDS_PER_OUTPUT", 0.01)
    with pytest.raises(InputError, match="Simplify"):
        answer("a" * 60 + "!", r"^(a|aa)+$")
