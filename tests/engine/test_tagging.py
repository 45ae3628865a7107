"""Tagging on Dask, which has no code of its own there."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reporter
from reporter._cli.main import main
from tests.support.cluster import assert_same, cut

pytestmark = pytest.mark.usefixtures("client")


def sentences():
    """The first has no entities, and only the last few have the type LOC."""
    rng = np.random.default_rng(0)
    truth = [["O"] * 3] + [["B-PER", "E-PER", "O"]] * 34 + [["O", "O", "S-LOC"]] * 5
    guesses = [[tag if rng.random() < 0.8 else "S-PER" for tag in tags] for tags in truth]
    return pd.DataFrame(
        {"tokens": [["Ana", "Silva", f"w{row}"] for row in range(40)], "gold": truth, "pred": guesses}
    )


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("as_spans", [False, True])
def test_partitions_give_the_one_machine_result(strict, as_spans):
    frame = sentences()
    if as_spans:
        frame["pred"] = reporter.evaluate_tagging(frame["gold"], frame["pred"]).per_item()["prediction"]
    parts = cut(frame, 1, 1, 20)
    distributed, local = (
        reporter.evaluate_tagging(each["gold"], each["pred"], tokens=each["tokens"], strict=strict)
        for each in (parts, frame)
    )
    assert_same(distributed, local)
    assert "Ana Silva" in distributed.to_html()


def test_a_short_sentence_is_named_by_its_partition():
    frame = sentences()
    frame.at[25, "pred"] = ["O"]
    parts = cut(frame, 20)
    with pytest.raises(reporter.InputError, match="partition 1, position 5: the sentence has 1 tag"):
        reporter.evaluate_tagging(parts["gold"], parts["pred"])


def test_a_conll_truth_pairs_with_a_folder_of_predictions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = sentences()
    rows = zip(frame["tokens"], frame["gold"], strict=True)
    Path("gold.conll").write_text("\n".join("".join(map("{} {}\n".format, *row)) for row in rows))
    Path("model").mkdir()
    for number, part in enumerate([frame[:25], frame[25:]]):
        part[["tokens", "pred"]].to_parquet(f"model/part-{number}.parquet", index=False)
    with pytest.raises(SystemExit, match="0"):
        main(["tagging", "gold.conll", "model", "-o", "saved.result"])
    local = reporter.evaluate_tagging(frame["gold"], frame["pred"], tokens=frame["tokens"])
    assert_same(reporter.load("saved.result"), local)
