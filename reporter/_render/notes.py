"""The author's Markdown, in which raw HTML stays text and images are never loaded."""

import re
from functools import cache
from typing import TYPE_CHECKING

from reporter._render.characters import visible

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_CODE_SPAN_OR_ACTIVE = re.compile(
    r"\\.|(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)|<https?://[^\s<>]*>|(?P<active><|!(?=\[))"
)


@cache
def parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_cjk_friendly import cjk_friendly

    markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
    markdown.use(cjk_friendly)  # CommonMark leaves **结论：**建议 unbolded
    markdown.validateLink = _is_web_address  # type: ignore[method-assign]
    return markdown


def _is_web_address(url: str) -> bool:
    return url.lower().startswith(("http://", "https://", "mailto:"))


def defused(markdown: str) -> str:
    """The source, rewritten so that a parser that allows HTML and images finds none."""
    source = visible(markdown).strip("\n")
    tokens = parser().parse(source + "\n\nend")
    if tokens[-1].type == "fence":  # left open, it would swallow the rest of the report
        source += "\n" + tokens[-1].markup
    code = {
        i
        for token in tokens
        if token.type in ("fence", "code_block") and token.map
        for i in range(*token.map)
    }
    lines = source.split("\n")
    careful = "\n".join(
        line
        if i in code
        else _CODE_SPAN_OR_ACTIVE.sub(lambda found: "\\" * bool(found["active"]) + found[0], line)
        for i, line in enumerate(lines)
    )
    return source.replace("<", "&lt;").replace("![", "&#33;[") if _holds_html_or_image(careful) else careful


def _holds_html_or_image(markdown: str) -> bool:
    from markdown_it import MarkdownIt

    tokens = MarkdownIt("commonmark").enable("table").parse(markdown)
    kinds = {part.type for token in tokens for part in (token, *(token.children or ()))}
    return bool(kinds & {"html_block", "html_inline", "image"})
