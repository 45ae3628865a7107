import shutil

import nbformat
import pytest
from nbclient import NotebookClient
from playwright.sync_api import expect

import reporter
from reporter._render.notebook import Code, render_notebook
from tests.support.browser import chromium
from tests.support.documents import AWKWARD, report
from tests.support.jupyter import jupyterlab, run_all, write_notebook
from tests.support.systems import comparison, system

EVALUATE = """
import reporter
truth = ["cat"] * 12 + ["dog"] * 8
predicted = ["cat"] * 10 + ["dog"] * 6 + ["cat"] * 4
texts = [f"the {label} costs $5 and $6, number {i}" for i, label in enumerate(truth)]
result = reporter.evaluate_classification(truth, predicted, texts=texts, name="$5 and $6")
result
"""


def displayed(notebook):
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", ()))
    return [output.data["text/html"] for output in outputs if "text/html" in output.get("data", {})]


def test_an_exported_notebook_runs_after_its_files_move(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    first.mkdir()
    title = "\"); raise SystemExit('''{{ x }}"
    reporter.Report([system("generation"), comparison("ranking")], title=title).to_notebook(
        first / "it's.ipynb"
    )
    shutil.move(first, second)
    notebook = nbformat.read(second / "it's.ipynb", 4)
    filled_in = displayed(notebook)
    NotebookClient(notebook, resources={"metadata": {"path": second}}).execute()
    assert displayed(notebook)[0] == filled_in[0]
    assert len(displayed(notebook)) == len(filled_in) > 3


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    write_notebook(folder / "live.ipynb", EVALUATE, "result", "widget = result.widget()\nwidget", "")
    untrusted = render_notebook([Code("result", report(("$5 and $6", *AWKWARD)))])
    (folder / "untrusted.ipynb").write_text(untrusted, encoding="utf-8")
    with chromium() as browser, jupyterlab(folder) as open_notebook:
        page = browser.new_page(viewport={"width": 1300, "height": 2400}, color_scheme="dark")
        yield lambda name: open_notebook(page, name) or page


def test_a_cell_opens_its_items_and_python_gets_them(lab):
    page = lab("live.ipynb")
    run_all(page)
    page.wait_for_selector(".r-widget .r-entry")

    first, second = page.locator(".jp-RenderedHTML > .r-report").all()
    first.locator("summary").first.click()
    assert (first.locator("details[open]").count(), second.locator("details[open]").count()) == (1, 0)

    page.locator(".r-widget .r-heat tbody tr:nth-child(2) td").first.click()
    expect(page.locator(".r-panel-count")).to_have_text("4 of 20 examples", timeout=30_000)
    expect(page.locator(".r-entry").first).to_contain_text("the dog costs $5 and $6")
    page.locator(".r-search").press_sequentially("number 18")
    expect(page.locator(".r-panel-count")).to_have_text("1 of 20 examples", timeout=30_000)
    page.locator(".cm-content").last.fill("print('chosen', list(widget.selection.index))")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".jp-OutputArea").last).to_contain_text("chosen [18]", timeout=30_000)
    page.get_by_role("button", name="Back", exact=True).click()
    expect(page.locator(".r-panel-count")).to_have_text("4 of 20 examples", timeout=30_000)
    assert page.locator("mjx-container").count() == 0


def test_an_untrusted_dark_notebook_keeps_the_layout_and_the_text(lab):
    page = lab("untrusted.ipynb")
    display = page.locator(".r-report")
    display.locator("summary").first.click()
    assert page.locator(".jp-OutputArea style").count() == page.locator("mjx-container").count() == 0
    assert display.locator(".r-title").inner_text() == "$5 and $6"
    assert display.evaluate("root => getComputedStyle(root).color").startswith("rgb(255, 255, 255")
    assert display.locator(".r-picture").first.evaluate("image => image.naturalWidth") > 0
    longest, shorter = (display.locator(".r-bar").nth(i).bounding_box()["width"] for i in (0, 1))
    assert longest == pytest.approx(1.5 * shorter, rel=0.05)
    # The sanitizer dropped none of the essential rules.
    written = page.evaluate(
        "jupyterapp.shell.currentWidget.model.cells.get(0).outputs.get(0).data['text/html']"
    )
    declarations = """(root, html) => {
        const source = new DOMParser().parseFromString(html, "text/html").querySelector(".r-report");
        const rules = top => [...top.querySelectorAll("[style]")].flatMap(e => e.style.cssText.split(/; ?/));
        const kept = new Set(rules(root));
        return [...new Set(rules(source))].filter(rule => !kept.has(rule));
    }"""
    assert display.evaluate(declarations, written) == []
