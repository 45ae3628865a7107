import json
import random

import pytest

from reporter import InputError
from tests.support.forms import FORMS
from tests.support.reading import labels_of

TRIALS = 10
LABELS = [
    "NA",
    "None",
    "null",
    "nan",
    "007",
    "7",
    "1e3",
    "true",
    "a,b",
    'say "hi"',
    "体育",
    "é",
    "#1",
    "2024-01-02",
    "label",
]
WORDS = [
    "the",
    "cat,",
    '"quoted"',
    "it's",
    "a;b",
    "猫",
    "😀",
    "<unk>",
    "\\n",
    "x\ty",
    "two\nlines",
    "a\u2028b",
    "{",
    "1.0",
]


def sentence(rng):
    return " ".join(rng.choices(WORDS, k=rng.randint(1, 5)))


def ids(rng, count):
    return [f"{number:03}" for number in rng.sample(range(500), count)]


@pytest.mark.parametrize("name", FORMS)
def test_labels_ids_and_texts_come_back_as_written(folder, name):
    for seed in range(8):
        rng = random.Random(seed)
        count = rng.choice([2, 3, 12, 250])
        data = {
            "id": ids(rng, count),
            "text": [sentence(rng) for _ in range(count)],
            "gold": rng.choices(LABELS, k=count),
            "pred": rng.choices(LABELS, k=count),
        }
        read = folder.classification({name: FORMS[name](data)})
        assert labels_of(read.truth) == data["gold"]
        assert labels_of(read.prediction) == data["pred"]
        assert read.annotations.ids.to_pylist() == data["id"]
        assert read.annotations.texts.to_pylist() == data["text"]


@pytest.mark.parametrize("name", FORMS)
def test_shuffled_predictions_in_any_form_are_joined_by_id(folder, name):
    rng = random.Random(name)
    keys = ids(rng, 30)
    outputs = {key: sentence(rng) for key in keys}
    references = [sentence(rng) for _ in keys]
    shuffled = rng.sample(keys, len(keys))
    other = rng.choice(list(FORMS))
    read = folder.generation(
        {
            f"truth-{other}": FORMS[other]({"id": keys, "reference": references}),
            name: FORMS[name]({"id": shuffled, "prediction": [outputs[key] for key in shuffled]}),
        }
    )
    assert read.references.to_pylist() == [[reference] for reference in references]
    assert read.predictions.to_pylist() == [outputs[key] for key in keys]


@pytest.mark.parametrize("name", FORMS)
def test_numbers_keep_their_values(folder, name):
    rng = random.Random(name)
    data = {
        "id": ids(rng, 40),
        "gold": [rng.randint(0, 20) / 4 for _ in range(40)],
        "score": [round(rng.gauss(0, 1), 4) * 10 ** rng.randint(-5, 3) for _ in range(40)],
    }
    truth, scores, _ = folder.similarity({name: FORMS[name](data)})
    assert truth.tolist() == data["gold"]
    assert scores.tolist() == pytest.approx(data["score"], rel=1e-12, abs=1e-10)


def damaged(content, rng):
    data = bytearray(content.encode() if isinstance(content, str) else content)
    for _ in range(rng.choice([1, 1, 2, 6])):
        place = rng.randrange(len(data) + 1)
        span = rng.choice([0, 1, 1, 4, 30, len(data)])
        pieces = [
            b"",
            b'"',
            b"\n",
            b",",
            b"\t",
            b"\0",
            b"\r",
            b"[",
            b"]",
            b"{}",
            b"null",
            b"1e999",
            b"\\ud800",
        ]
        data[place : place + span] = rng.choice([*pieces, rng.randbytes(min(span, 4)), data[:40]])
    return bytes(data)


def outcomes(folder, files):
    for read in (folder.classification, folder.similarity, folder.generation, folder.qa):
        try:
            read(files)
            yield "read"
        except InputError:
            yield "refused"


@pytest.mark.parametrize("name", FORMS)
def test_damaged_files_are_read_or_refused(folder, name):
    rng = random.Random(name)
    whole = FORMS[name](
        {"id": list("abcd"), "text": ["a, b", "é", '"c"', ""], "gold": [0, 1, 1, 0], "pred": [0, 1, 0, 0]}
    )
    seen = set(outcomes(folder, {name: whole}))
    for trial in range(TRIALS):
        files = {name: damaged(whole, rng)} | ({f"whole-{name}": whole} if trial % 2 else {})
        seen.update(outcomes(folder, files))
    assert seen == {"read", "refused"}


def random_json(rng, depth):
    kind = rng.randrange(5 if depth else 1)
    if kind == 0:
        return rng.choice([None, True, 0, 1, 2**70, 0.5, float("nan"), "", "a", "b c", "\ud800"])
    size = rng.randrange(4)
    if kind < 3:
        return [random_json(rng, depth - 1) for _ in range(size)]
    keys = ["id", "gold", "pred", "label", "score", "text", "answers", "data", "qas", "columns", "\udc00", ""]
    return {key: random_json(rng, depth - 1) for key in rng.sample(keys, size)}


def test_json_of_any_shape_is_read_or_refused(folder):
    rng = random.Random(0)
    seen = set()
    for trial in range(8 * TRIALS):
        rows = [
            {
                key: random_json(rng, rng.randrange(3))
                for key in ("gold", "pred", rng.choice(["id", "text", "score"]))
            }
            for _ in range(rng.randint(1, 2))
        ]
        text = json.dumps(rows if trial % 2 else random_json(rng, 4))
        seen.update(outcomes(folder, {"a.json": text} | ({"b.json": text} if trial % 3 == 0 else {})))
    assert seen == {"read", "refused"}
