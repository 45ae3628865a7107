import pytest

from reporter import evaluate_generation
from reporter._engine import progress

LINES = [
    f"line {number} of a test set that is long enough to be scored in several batches"
    for number in range(12_000)
]


@pytest.mark.parametrize(
    ("quiet_seconds", "watched", "shown"), [(0, True, True), (3600, True, False), (0, False, False)]
)
def test_progress_shows_only_for_long_work_that_someone_is_watching(
    quiet_seconds, watched, shown, monkeypatch, capsys
):
    monkeypatch.setattr(progress, "QUIET_SECONDS", quiet_seconds)
    monkeypatch.setattr(progress, "_someone_is_watching", lambda: watched)
    evaluate_generation(references=LINES, predictions=LINES, metrics=["bleu"])
    output = capsys.readouterr()
    assert ("Scoring" in output.err, output.out) == (shown, "")
