import nbformat
import pytest
from IPython.core.formatters import DisplayFormatter

from reporter import Report
from tests.support.systems import comparison, system


@pytest.mark.parametrize("make", [system, comparison, lambda kind: Report([system(kind), comparison(kind)])])
def test_an_ipython_console_shows_scores_and_findings(make):
    console, shown = DisplayFormatter(active_types=["text/plain"]), make("classification")
    assert console.format(shown)[0] == {"text/plain": str(shown)}
    assert "Macro F1" in str(shown)
    assert console.format([shown])[0]["text/plain"] == f"[{shown!r}]"


def test_the_explorer_and_the_exported_notebook_keep_chapter_titles(tmp_path):
    report = Report({"Reading": comparison("qa"), "Pairs": system("similarity")})
    assert [title.split(" · ")[0] for title in report.widget()._setup["titles"]] == ["Reading", "Pairs"]
    report.to_notebook(tmp_path / "review.ipynb")
    sources = {cell.source for cell in nbformat.read(tmp_path / "review.ipynb", 4).cells}
    assert {"## Explore (Reading)", "## Explore (Pairs)"} <= sources
