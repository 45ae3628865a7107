"""What an export may not leave behind, and what a result may not let change."""

import copy
import errno
import json
import pickle
import subprocess
import sys

import pytest

import reporter
from reporter._api import notebook

QUERIES = [f"how is secret number {number} treated" for number in range(12)]


def classified(**options):
    return reporter.evaluate_classification([0, 1, 1], [0, 1, 0], texts=["a", "b", "c"], **options)


def retrieved(shift, **options):
    """One query has no results, one no judgments, and one no relevant document."""
    qrels = {query: {"d0": int(number != 1)} for number, query in enumerate(QUERIES[:-1])}
    run = {query: {"d0": (n + shift) % 3, "d1": 0.5} for n, query in enumerate(QUERIES) if n}
    return reporter.evaluate_ranking(qrels, run, **options)


@pytest.mark.parametrize("name", ["scores", "info"])
def test_scores_and_info_are_json_and_read_only(name):
    mapping = getattr(classified(info={"seed": 1}), name)
    assert json.loads(json.dumps(mapping)) == mapping
    for each in (mapping, pickle.loads(pickle.dumps(mapping)), copy.deepcopy(mapping)):
        assert each == mapping
        with pytest.raises(TypeError, match="read-only"):
            each["seed"] = 2
        with pytest.raises(TypeError, match="read-only"):
            each.clear()


def test_a_failed_notebook_changes_nothing(tmp_path, monkeypatch):
    def fail(cells):
        raise OSError(errno.ENOSPC, "No space left")

    (tmp_path / "n.notebook.result").write_text("earlier")
    monkeypatch.setattr(notebook, "render_notebook", fail)
    with pytest.raises(OSError, match="nothing was changed"):
        classified().to_notebook(tmp_path / "n.ipynb")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"n.notebook.result": "earlier"}


def test_a_private_notebook_warns_of_an_earlier_exports_files(tmp_path):
    classified().save(tmp_path / "n.notebook-1.result")
    with pytest.warns(UserWarning, match=r"left n\.notebook-1\.result beside"):
        classified().to_notebook(tmp_path / "n.ipynb", examples=0)


def test_the_first_notebook_leaves_the_random_generator_alone():
    code = (
        "import random; from reporter._render.notebook import Prose, render_notebook; "
        "state = random.getstate(); render_notebook([Prose('a')]); assert random.getstate() == state"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("combine", [lambda runs: runs[0], reporter.compare, reporter.study])
def test_queries_that_are_their_own_ids_stay_out_of_private_outputs(combine, tmp_path):
    subject = combine(
        [
            retrieved(0, name="a"),
            retrieved(
                1,
                name="b",
            ),
        ]
    )
    subject.save(tmp_path / "private.result", texts=False)
    loaded = reporter.load(tmp_path / "private.result")
    for output in (
        subject.to_html(examples=0),
        subject.to_dict(examples=0),
        loaded.to_dict(),
        loaded.to_html(),
    ):
        assert "secret" not in str(output)


def test_hashed_queries_still_pair_and_return_with_examples(tmp_path):
    result = retrieved(0)
    assert "secret" in reporter.Report([result], examples=0).to_html(examples=3)
    for shift in (0, 1):
        retrieved(shift).save(tmp_path / f"{shift}.result", texts=False)
    loaded = reporter.compare({str(shift): reporter.load(tmp_path / f"{shift}.result") for shift in (0, 1)})
    assert loaded.table().equals(reporter.compare({"0": result, "1": retrieved(1)}).table())
