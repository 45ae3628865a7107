"""The code in the README, the manual and the tour notebook runs, and links lead somewhere."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).resolve().parents[1]
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^(<!-- not run -->\n)?```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture
def workspace(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    return tmp_path


def blocks(page, *languages):
    return [
        code
        for skipped, language, code in FENCE.findall(page.read_text())
        if language in languages and not skipped
    ]


def commands(page):
    lines = "".join(blocks(page, "sh", "bash")).replace("\\\n", " ").splitlines()
    return [
        shlex.split(line, comments=True)
        for line in lines
        if (line.startswith("reporter ") and "examples/" in line) or line.startswith("reporter render")
    ]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python") or commands(page)], ids=lambda page: page.name
)
def test_code_runs(page, workspace):
    program = Path(sys.executable).with_name("reporter")
    runs = [
        [sys.executable, "-c", "\n".join(blocks(page, "python"))],
        *([program, *words[1:]] for words in commands(page)),
    ]
    for arguments in runs:
        done = subprocess.run(arguments, cwd=workspace, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


@every_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", FENCE.sub("", page.read_text())):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme] == []


def test_the_tour_runs(workspace):
    tour = nbformat.read(workspace / "examples" / "tour.ipynb", as_version=4)
    NotebookClient(tour, timeout=300, resources={"metadata": {"path": workspace / "examples"}}).execute()
    shown = [
        output.data.get("text/html", "")
        for cell in tour.cells
        for output in cell.get("outputs", ())
        if "data" in output
    ]
    assert any("Check small classes" in html for html in shown)
