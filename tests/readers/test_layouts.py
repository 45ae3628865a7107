import json

import pytest

from reporter import InputError


def paragraph(number):
    return {"context": "x" * 99, "qas": [{"id": f"q{number}{end}", "answers": ["a"]} for end in "ab"]}


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize("count", [1, 3000])
@pytest.mark.parametrize("opening", [[], [{"header": {"split": "dev"}}]])
def test_paragraphs_give_a_row_per_question_whatever_the_size_of_the_file(folder, opening, count):
    table = folder.table("a.jsonl", json_lines([*opening, *map(paragraph, range(count + 1))]))
    ids = table.pick("id", "")
    assert ids.objects == [f"q{number}{end}" for number in range(count + 1) for end in "ab"]
    assert str(ids.where(len(ids) - 1)) == f"a.jsonl, item {len(ids)}, column “id”"


def test_squad_may_start_with_an_article_that_has_no_paragraphs(folder):
    articles = [{"title": "A", "paragraphs": []}, {"title": "B", "paragraphs": [paragraph(0)]}]
    assert folder.columns("a.json", json.dumps({"data": articles}))["title"] == ["B", "B"]


def test_a_column_called_paragraphs_does_not_make_a_file_squad(folder):
    records = [{"answer": answer, "paragraphs": [{"text": "x"}]} for answer in "ab"]
    assert folder.table("a.jsonl", json_lines(records)).pick("answer", "").objects == ["a", "b"]


def test_a_paragraph_without_its_questions_is_refused(folder):
    with pytest.raises(InputError, match="looks like SQuAD"):
        folder.table("a.json", json.dumps({"data": [{"paragraphs": [paragraph(0), {"context": "x"}]}]}))
