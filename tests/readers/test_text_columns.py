"""Which texts are scored, where a wrong choice would give a plausible score."""

import json

import pandas as pd
import pytest

from reporter import InputError, evaluate_generation, evaluate_qa


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def exact(answers, predictions):
    return evaluate_qa(answers=answers, predictions=predictions).scores["exact_match"]


@pytest.mark.parametrize(
    ("task", "files"),
    [
        ("generation", {"g.csv": "id,summary\n1,a b\n", "p.csv": "id,summary,predicted_summary\n1,a b,c\n"}),
        ("generation", {"g.csv": "id,reference\n1,a b\n", "p.csv": "id,summary,t5\n1,a b,c\n"}),
        (
            "qa",
            {
                "g.jsonl": jsonl({"answer": ["Paris"]}),
                "p.jsonl": jsonl({"answer": "Paris", "generation": "x"}),
            },
        ),
        ("qa", {"g.csv": "id,answer\n1,\"['a', 'b']\"\n2,['c']\n", "p.csv": "id,answer,t5\n1,a,x\n"}),
        (
            "similarity",
            {"g.csv": "id,score\n1,1\n2,2.5\n", "p.csv": "id,score,cos_sim\n1,1.0,0.3\n2,2.50,0.1\n"},
        ),
    ],
)
def test_a_copy_of_the_truth_is_refused(folder, task, files):
    with pytest.raises(InputError, match=r"copy.*--pred-col"):
        getattr(folder, task)(files)


@pytest.mark.parametrize(
    "content", ["id,answer\n1,a\n", "id,answer,score\n1,a,0.9\n", "id,pred,note\n1,a,x\n"]
)
def test_a_perfect_system_is_scored(folder, content):
    assert folder.qa({"g.csv": "id,answer\n1,a\n", "p.csv": content}).predictions.to_pylist() == ["a"]


def test_records_are_read_by_their_names():
    assert exact(["Paris"], [{"answer": "Paris", "prediction": "x"}]) == 0
    assert exact({"q": "Paris"}, {"q": {"answer": "Paris", "prediction": "x"}}) == 0
    assert exact(["Paris"], [{"answer": "Paris", "score": 0.9, "start": 3}]) == 1
    assert exact([{"question": "q", "answer": "Paris", "text": "long passage"}], ["Paris"]) == 1
    gold = [{"question_id": 1, "answer": "Paris"}, {"question_id": 2, "answer": "Rome"}]
    assert exact(gold, gold[::-1]) == 1
    assert exact(gold, [{"qid": 2, "text": "Rome"}, {"qid": 1, "text": "Paris"}]) == 1
    with pytest.raises(InputError, match=r"copy.*Pass only"):
        exact(["Paris"], [{"answer": "Paris", "t5": "x"}])


def test_a_dict_of_columns_is_a_table():
    gold = {"id": ["a", "b"], "answers": [{"text": ["Paris"]}, {"text": ["Rome"]}]}
    assert exact(gold, ["Paris", "x"]) == exact(gold, {"b": "x", "a": "Paris"}) == 0.5
    assert exact(["Paris", "Rome"], {"prediction": ["Paris", "x"]}) == 0.5


def test_blank_padding_is_no_answer(folder):
    read = folder.qa({"a.csv": "answer1,answer2,prediction\nParis,,\nRome,Roma,Rome\n"})
    assert read.answers.to_pylist() == [["Paris"], ["Rome", "Roma"]]
    assert exact(pd.DataFrame({"answer1": ["Paris", "Rome"], "answer2": ["", "Roma"]}), ["", "Rome"]) == 0.5
    assert exact([["Paris", " "], ["", ""]], ["", ""]) == 0.5


@pytest.mark.parametrize("prediction", ["[no answer]", "[Music] la", "[1]"])
@pytest.mark.parametrize(
    "cell",
    [
        "['Paris', 'Ville']",
        "[{'text': 'Paris', 'answer_start': 3}, {'text': 'Ville', 'answer_start': 9}]",
        "[{'text': 'Paris'}\n {'text': 'Ville'}]",
        '[{"text": "Paris", "start": null}, {"text": "Ville"}]',
        "{'value': 'Paris', 'aliases': ['Ville']}",
    ],
)
def test_written_answers_are_parsed_whatever_one_prediction_is(folder, cell, prediction):
    frame = pd.DataFrame({"answers": [cell, "[]"], "prediction": [prediction, "x"]})
    assert folder.qa({"a.csv": frame.to_csv()}).answers.to_pylist() == [["Paris", "Ville"], []]


def test_references_in_a_frame_are_picked_by_name():
    def scored(**columns):
        return evaluate_generation(references=pd.DataFrame(columns), predictions=["a b c d"])

    assert scored(id=[1], source=["a b c d"], reference=["w x y z"]).scores["chrf"] == 0
    assert scored(source=["q"], ref1=["w x y z"], ref2=["a b c d"]).scores["chrf"] == 1
    assert "input-assumption" in {finding.code for finding in scored(en=["a"], de=["b"]).findings}
    with pytest.raises(InputError, match="which columns hold the references"):
        scored(source=["a b c d"], german=["w x y z"])


def test_whole_numbers_that_pandas_wrote_as_floats(folder):
    read = folder.qa({"a.csv": "answer,prediction\n1990,1990.0\n2001,\n2.5,2.5\n3.0,3.0\n"})
    assert read.answers.to_pylist() == [["1990"], ["2001"], ["2.5"], ["3"]]
    assert read.predictions.to_pylist() == ["1990", "", "2.5", "3"]
    assert "read as 1990" in folder.notes
    assert folder.qa({"a.csv": "answer,prediction\n3,3.0\na,b\n"}).predictions.to_pylist() == ["3.0", "b"]


def test_an_answer_counts_beside_its_aliases():
    assert exact([{"value": "Paris", "aliases": ["Lutetia"]}] * 2, ["Paris", "Lutetia"]) == 1


@pytest.mark.parametrize(
    ("references", "predictions"),
    [
        ([["cat", "cats"], ["dog", "dogs"]], ["two cats", "two dogs"]),
        ([["北京", "北京市"], ["上海", "上海市"]], ["答案是北京市中心", "答案是上海市中心"]),
    ],
)
def test_overlapping_alternatives_are_not_tokens(references, predictions):
    assert evaluate_generation(references=references, predictions=predictions).scores["rouge1_recall"] == 1


def test_slices_from_predictions_that_lack_a_question(folder):
    files = {"g.json": '{"a": "x", "b": "y"}', "p.csv": "id,prediction,domain\nb,y,news\n"}
    assert folder.qa(files, by=("domain",)).annotations.metadata["domain"].to_pylist() == [None, "news"]


@pytest.mark.parametrize("task", ["generation", "qa"])
def test_one_string_in_nested_lists(folder, task):
    files = {"a.jsonl": jsonl({"answers": ["a", "b"], "resps": [["a"]]})}
    assert getattr(folder, task)(files, pred_col=("resps",)).predictions.to_pylist() == ["a"]
