import random

import jiwer
import pytest

from reporter import compare, evaluate_generation
from tests.support.explorer import unpacked
from tests.support.texts import lines

EDITS = ["substitutions", "deletions", "insertions"]


def rates(references, predictions, metrics=("wer", "cer"), **options):
    return evaluate_generation(references=references, predictions=predictions, metrics=metrics, **options)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("key", "process"), [("wer", jiwer.process_words), ("cer", jiwer.process_characters)]
)
def test_rates_and_edits_are_jiwers(seed, key, process):
    rng, words = random.Random(seed), ["a", "b", "Ab", "été", "c,", "😀"]
    references, predictions = (
        [" ".join(rng.choices(words, k=rng.randint(least, 9))) for _ in range(80)] for least in (1, 0)
    )
    result, expected = rates(references, predictions, [key]), process(references, predictions)
    assert result.scores[key] == pytest.approx(getattr(expected, key), abs=1e-12)
    assert result.per_item()[EDITS].sum().tolist() == [getattr(expected, kind) for kind in EDITS]


def test_french_transcripts(corpora):
    rows = [line.split("\t") for line in lines(corpora / "transcription/hats/hats.txt")[1:]]
    scores = rates([row[0] for row in rows], [row[1] for row in rows]).scores
    assert dict(scores) == pytest.approx({"wer": 0.27673335632976886, "cer": 0.14092787799173367})


def test_chinese_counts_characters_and_ignores_spaces():
    result = rates(["今天 天气 很好", "请打开 wifi 设置"], ["今天天汽很好", "请打开 wife 设置"])
    assert dict(result.scores) == pytest.approx({"wer": 2 / 12, "cer": 2 / 15})
    assert "气 → 汽" in result.to_html()


def test_case_punctuation_and_spacing():
    pair = ["Don't  go, Sam ."], [" dont go sam"]
    assert rates(*pair).scores["wer"] == 1
    assert dict(rates(*pair, lowercase=True, punctuation=False).scores) == {"wer": 0, "cer": 0}


def test_a_rate_may_exceed_one_and_takes_the_best_reference():
    assert rates(["a"], ["b c d"]).scores["wer"] == 3
    assert rates([["x y z", "a b"]], ["a c"]).scores["wer"] == 0.5


def test_the_preset_adds_the_rates_and_fewer_errors_are_a_gain():
    references = [f"one two three four {number}" for number in range(40)]
    old, new = (
        evaluate_generation(references=references, predictions=outputs, preset="transcription")
        for outputs in ([text.replace("two", "tuu") for text in references], references)
    )
    comparison = compare({"old": old, "new": new})
    assert (old.scores["wer"], new.scores["bleu"]) == pytest.approx((0.2, 1))
    assert comparison.findings[0].code == "improvement"
    assert (comparison.per_item()["new", "gain"] > 0).all()
    assert "Substitutions" in comparison.to_html()
    assert "two → tuu" in old.to_html()
    assert "tuu" not in unpacked(old.to_html(examples=0))


def test_rouge_can_keep_segmented_words_whole():
    result = rates(["图书馆 明天 不 开门"], ["图书 明天 开门"], ["rouge1"], rouge_tokenize="none")
    assert result.scores["rouge1"] == pytest.approx(4 / 7)
