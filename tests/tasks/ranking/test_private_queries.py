"""Queries that serve as their own ids are item text."""

import pytest

import reporter

QUERIES = [f"how is secret number {number} treated" for number in range(12)]


def retrieved(shift, **options):
    """One query has no results, one no judgments, and one no relevant document."""
    qrels = {query: {"d0": int(number != 1)} for number, query in enumerate(QUERIES[:-1])}
    run = {query: {"d0": (n + shift) % 3, "d1": 0.5} for n, query in enumerate(QUERIES) if n}
    return reporter.evaluate_ranking(qrels, run, **options)


@pytest.mark.parametrize("combine", [lambda runs: runs[0], reporter.compare, reporter.study])
def test_queries_that_are_their_own_ids_stay_out_of_private_outputs(combine, tmp_path):
    subject = combine([retrieved(0, name="a"), retrieved(1, name="b")])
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
