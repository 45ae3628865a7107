import json

import numpy as np
import pandas as pd
import pytest

from reporter import evaluate_candidates, evaluate_ranking
from tests.support.ranking import trec_names

CUTOFFS = (1, 2, 3, 5, 10, 15, 20, 100, 1000)
NAMES = trec_names(CUTOFFS) | {"mrr@10": "recip_rank_cut_10"}


def assert_as_expected(result, folder, system, suffix=""):
    expected = json.loads((folder / "expected.json").read_text())["systems"][system]
    pairs = [
        (result.scores[key], expected[name + suffix])
        for key, name in NAMES.items()
        if name + suffix in expected
    ]
    assert len(pairs) > 10
    np.testing.assert_allclose(*zip(*pairs, strict=True), atol=1e-9, rtol=0)


@pytest.mark.parametrize(
    ("name", "qrels", "run", "level", "suffix"),
    [
        ("dl-hard-passage", "dl_hard-passage.qrels", "bm25.run", 1, ""),
        ("dl-hard-passage", "dl_hard-passage.qrels", "bm25+t5(zs).run", 2, "/l2"),
        ("trec-eval-hash-ids", "qrels.comment.test", "results.comment.test", 1, ""),
        ("trec-eval-test", "qrels.test", "results.test", 1, ""),
        ("trec-eval-test", "qrels.test.with-comments", "results.test", 1, ""),
        ("trec-eval-test", "qrels.rel_level", "results.test", 2, "/rel_level-l2"),
        ("trec-eval-test", "qrels.test", "results.trunc", 1, "/c"),
        ("wikiqa-dev", "WikiQA-dev.tsv", "cnn-dev.rank", 1, ""),
    ],
)
def test_runs(corpora, name, qrels, run, level, suffix):
    folder = corpora / "ranking" / name
    result = evaluate_ranking(folder / qrels, folder / run, k=CUTOFFS, relevance_level=level)
    assert_as_expected(result, folder, run, suffix)


@pytest.mark.parametrize("team", ["Kelp", "ConvKN", "PMI-cool"])
@pytest.mark.parametrize(
    ("suffix", "options"),
    [
        ("", {"ties": "id"}),
        ("/file-order", {"ties": "order"}),
        ("/file-order/answerable", {"ties": "order", "drop_empty": True}),
    ],
)
def test_community_question_answering(corpora, team, suffix, options):
    folder, system = corpora / "ranking" / "semeval2016-cqa-a", f"{team}/subtask_A_primary.txt"
    gold, run = (
        pd.read_csv(path, sep=r"\s+", header=None)
        for path in (next(folder.glob("*.relevancy")), folder / system)
    )
    result = evaluate_candidates(gold[4], run[3], queries=gold[0], ids=gold[1], k=CUTOFFS, **options)
    assert_as_expected(result, folder, system, suffix)


def test_response_selection(corpora):
    folder = corpora / "ranking" / "ubuntu-v2-scorefile"
    scores, labels = np.loadtxt(folder / "scorefile.txt").T
    assert_as_expected(evaluate_candidates(labels, scores, group_size=10, k=CUTOFFS), folder, "scorefile.txt")
