import json

import numpy as np
import pandas as pd
import pytest

from reporter import InputError, evaluate_candidates, evaluate_ranking
from tests.support.explorer import unpacked
from tests.support.systems import codes, finding

QRELS = {f"q{n}": {f"d{n}": 1} for n in range(4)}
RUN = {f"q{n}": {"other": 2.0, f"d{n}": 1.0} for n in range(4)}


def test_self_retrieval_states_the_score_without_it():
    result = evaluate_ranking(QRELS, {query: {query: 9.0, **found} for query, found in RUN.items()})
    assert (
        finding(result, "self-retrieval").evidence["score_without"]
        == evaluate_ranking(QRELS, RUN).scores["map"]
    )


def test_a_query_may_share_its_id_with_its_right_answer():
    assert "self-retrieval" not in codes(evaluate_ranking({"1": {"1": 1}}, {"1": {"1": 1.0, "2": 0.5}}))


def test_distances_state_the_mrr_that_negating_them_gives():
    rng = np.random.default_rng(0)
    labels = np.tile([1, 1, 0, 0, 0, 0], (40, 1))
    scores = labels + rng.normal(0, 0.6, labels.shape)
    found = finding(evaluate_candidates(labels, -scores), "reversed-scores")
    assert found.evidence["reversed"] == pytest.approx(evaluate_candidates(labels, scores).scores["mrr"])


def test_one_candidate_is_a_trivial_test():
    assert "trivial-test" in codes(evaluate_candidates([1, 0, 1], [0.1, 0.2, 0.3], group_size=1))


@pytest.mark.parametrize("form", ["dict", "series", "jsonl", "tsv"])
def test_examples_show_the_documents(form, tmp_path):
    texts = {"other": "Tides follow the moon", **{f"d{n}": f"Answer number {n}" for n in range(4)}}
    (tmp_path / "c.jsonl").write_text(
        "\n".join(json.dumps({"_id": key, "text": text, "url": "x"}) for key, text in texts.items())
    )
    (tmp_path / "c.tsv").write_text("".join(f"{key}\t{text}\n" for key, text in texts.items()))
    documents = {"dict": texts, "series": pd.Series(texts)}.get(form, tmp_path / f"c.{form}")
    result = evaluate_ranking(QRELS, RUN, documents=documents)
    assert "other: Tides follow the moon<" in result.to_html()
    assert "Tides" not in unpacked(result.to_html(examples=0))
    assert result.scores == evaluate_ranking(QRELS, RUN).scores


def test_documents_with_other_ids_are_refused():
    with pytest.raises(InputError, match="documents"):
        evaluate_ranking(QRELS, RUN, documents={"x": "y"})
