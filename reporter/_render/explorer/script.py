"""The explorer's modules as one script, since neither an offline page nor anywidget can import files."""

import re
from functools import cache

from markupsafe import Markup

from reporter._render.markup.environment import asset

_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w.]+)";\n', re.MULTILINE)
# Comments on lines of their own, and the keyword `export` before a declaration.
_NEEDLESS = re.compile(r"^ *(?://.*|/\*\*(?:[^*]|\*(?!/))*\*/)\n|^export (?!default)", re.MULTILINE)


@cache
def script(name: str) -> Markup:
    """The module after all that it imports. They share one scope, so their top-level names must differ."""
    sources = (_IMPORT.sub("", _source(module)) for module in dict.fromkeys(_in_order(name)))
    return Markup(_NEEDLESS.sub("", "".join(sources)))


def _in_order(name: str) -> list[str]:
    return [*(each for imported in _IMPORT.findall(_source(name)) for each in _in_order(imported)), name]


def _source(name: str) -> str:
    return str(asset(f"explorer/{name}"))
