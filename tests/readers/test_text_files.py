import json

import numpy as np
import pandas as pd
import pytest

from reporter import InputError

ANSWERS = [{"text": ["Paris", "in Paris"], "answer_start": [0, 3]}, {"text": [], "answer_start": []}]
SPANS = [[{"text": "Paris", "answer_start": 0}, {"text": "in Paris", "answer_start": 3}], []]
HUB = pd.DataFrame({"id": ["q1", "q2"], "answers": ANSWERS})
AS_ARRAYS = HUB.assign(
    answers=[{key: np.array(value, dtype=object) for key, value in each.items()} for each in ANSWERS]
)
QUESTIONS = [
    {"id": key, "question": "Where?", "answers": spans} for key, spans in zip(HUB.id, SPANS, strict=True)
]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("squad.json", json.dumps({"version": "2", "data": [{"paragraphs": [{"qas": QUESTIONS}]}]})),
        ("squad", json.dumps({"data": [{"paragraphs": [{"qas": QUESTIONS}]}]})),
        (
            "cmrc.json",
            json.dumps(
                [
                    {
                        "qas": [
                            {"query_id": "q1", "answers": ["Paris", "in Paris"]},
                            {"query_id": "q2", "answers": []},
                        ]
                    }
                ]
            ),
        ),
        ("mrqa.jsonl", json.dumps({"header": {}}) + "\n" + json.dumps({"qas": QUESTIONS})),
        ("map.json", json.dumps(dict(zip(HUB.id, ANSWERS, strict=True)))),
        ("spans.json", json.dumps(dict(zip(HUB.id, SPANS, strict=True)))),
        ("hub.jsonl", HUB.to_json(orient="records", lines=True)),
        ("hub.parquet", HUB.to_parquet()),
        ("hub.csv", HUB.to_csv()),
        ("arrays.csv", AS_ARRAYS.to_csv()),
    ],
    ids=lambda value: value if len(value) < 15 else "",
)
def test_gold_answers_in_every_layout(folder, name, content):
    read = folder.qa({name: content, "p.json": '{"q9": "x", "q2": ""}'})
    assert read.answers.to_pylist() == [["Paris", "in Paris"], []]
    assert read.predictions.to_pylist() == [None, ""]


def test_answers_that_are_numbers_are_spelled_as_written(folder):
    read = folder.qa(
        {"g.json": '{"a": [1990], "b": [2.5], "c": "x"}', "p.json": '{"a": 1990, "b": 2.5, "c": null}'}
    )
    assert read.answers.to_pylist() == [["1990"], ["2.5"], ["x"]]
    assert read.predictions.to_pylist() == ["1990", "2.5", None]


@pytest.mark.parametrize("blank", ["null", "[null]"])
def test_a_null_answer_is_unanswerable_with_a_note(folder, blank):
    folder.qa({"a.jsonl": f'{{"answer": "x", "pred": ""}}\n{{"answer": {blank}, "pred": ""}}\n'})
    assert "1 question with a null answer" in folder.notes


def test_a_test_set_without_answers_is_refused(folder):
    hidden = json.dumps({"data": [{"paragraphs": [{"qas": [{"id": "q1", "question": "Where?"}]}]}]})
    with pytest.raises(InputError, match="answer is missing"):
        folder.qa({"g.json": hidden, "p.json": '{"q1": "x"}'})


@pytest.mark.parametrize(
    "content",
    ["ref1,ref2,hyp\na,b,c\n", "reference,reference_2,hyp\na,b,c\n", "references,hyp\n\"['a', 'b']\",c\n"],
)
def test_several_references_in_a_table(folder, content):
    assert folder.generation({"a.csv": content}).references.to_pylist() == [["a", "b"]]


def test_generated_json_stays_text(folder):
    read = folder.generation({"a.tsv": 'ref\thyp\n["a", "b"]\t["a"]\n'})
    assert read.references.to_pylist() == [['["a", "b"]']]


def test_a_null_prediction_gives_its_line(folder):
    with pytest.raises(InputError, match=r"line 2.*prediction is missing"):
        folder.generation({"a.jsonl": '{"ref": "a", "hyp": "a"}\n{"ref": "a"}\n'})


def test_answers_keyed_by_id_beside_other_outputs(folder):
    truth = '[{"_id": "a", "answer": "x"}, {"_id": "b", "answer": "y"}]'
    predictions = '{"answer": {"b": "2", "a": "1"}, "sp": {"a": [], "b": []}}'
    assert folder.qa({"g.json": truth, "p.json": predictions}).predictions.to_pylist() == ["1", "2"]


@pytest.mark.parametrize(
    "header", ["output,prediction", "target,translation", "reference,output", "summary,hyp"]
)
def test_names_that_either_side_may_have(folder, header):
    read = folder.generation({"a.csv": f"{header}\nright,written\n"})
    assert (read.references.to_pylist(), read.predictions.to_pylist()) == ([["right"]], ["written"])
