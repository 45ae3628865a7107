"""Babel finds every message, and each has the fields that it is given."""

import ast
from pathlib import Path
from string import Formatter

ROOT = Path(__file__).parents[2]
SOURCES = {path: ast.parse(path.read_text(encoding="utf-8")) for path in (ROOT / "reporter").rglob("*.py")}


def calls(tree, *names):
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and getattr(node.func, "id", getattr(node.func, "attr", "")) in names:
            yield node


def messages():
    """Each call of `msg` or `msgn`: its place, its templates and the fields that it fills at once."""
    for path, tree in SOURCES.items():
        for call in calls(tree, "msg", "msgn"):
            place, templates = f"{path}:{call.lineno}", call.args[: 1 if call.func.id == "msg" else 2]
            assert all(isinstance(each, ast.Constant) for each in templates), f"{place} is not a literal"
            yield place, tuple(each.value for each in templates), {each.arg for each in call.keywords}


def fields(template):
    parsed = [part for part in Formatter().parse(template) if part[1] is not None]
    assert all(name.isidentifier() and not spec and not rule for _, name, spec, rule in parsed), template
    return {name for _, name, _, _ in parsed}


def test_fields_match_their_arguments():
    later = {each.arg for tree in SOURCES.values() for call in calls(tree, "given") for each in call.keywords}
    for place, templates, given in messages():
        wanted = set().union(*map(fields, templates))
        assert given - {None} <= wanted, f"{place} is given a field that it does not have"
        assert None in given or wanted - given <= later | {"count"}, f"{place} has a field that nothing fills"


def test_babel_extracts_every_message(extracted):
    # gettext keeps one entry for a singular, so a second plural for it would be lost.
    for place, templates, _ in messages():
        assert templates[0] in extracted, place
        assert len(templates) == 1 or tuple(extracted[templates[0]].id) == templates, place
    assert "Page {page} of {pages}" in extracted
    assert "between two sentences" in extracted["{first} {second}"].auto_comments[0]
