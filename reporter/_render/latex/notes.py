"""The author's Markdown as LaTeX."""

from collections.abc import Iterator

from markdown_it.tree import SyntaxTreeNode

from reporter._render.characters import visible
from reporter._render.latex.characters import escaped
from reporter._render.notes import parser

_AROUND = {
    "paragraph": ("", "\n\n"),
    "heading": (r"\paragraph{", "}\n"),
    "strong": (r"\textbf{", "}"),
    "em": (r"\emph{", "}"),
    "s": ("{[}struck out: ", "{]}"),
    "list_item": (r"\item ", ""),
    "bullet_list": ("\\begin{itemize}\n", "\\end{itemize}\n\n"),
    "ordered_list": ("\\begin{enumerate}\n", "\\end{enumerate}\n\n"),
    "blockquote": ("\\begin{quote}\n", "\\end{quote}\n\n"),
    "softbreak": ("\n", ""),
    "hardbreak": ("\\newline\n", ""),
    "thead": ("", "\\midrule\n"),
}
_LISTS = ("bullet_list", "ordered_list", "blockquote")
DEEPEST_LIST = 4  # LaTeX's own limit


def notes_as_latex(markdown: str) -> str:
    return _node(SyntaxTreeNode(parser().parse(visible(markdown))), 0).strip()


def _node(node: SyntaxTreeNode, depth: int) -> str:
    depth += node.type in _LISTS
    children = [_node(child, depth) for child in node.children]
    inner = "".join(children)
    match node.type:
        case "text":
            return escaped(node.content)
        case "code_inline":
            return rf"\texttt{{{escaped(node.content)}}}"
        case "fence" | "code_block":
            return "".join(_code_lines(node.content)) + "\n"
        case "link" if node.markup != "autolink":
            return rf"{inner} (\texttt{{{escaped(str(node.attrs['href']))}}})"
        case "tr":
            return " & ".join(children) + " \\\\\n"
        case "table":
            columns = "l" * len(node.children[0].children[0].children)
            return f"\\begin{{tabular}}{{{columns}}}\n\\toprule\n{inner}\\bottomrule\n\\end{{tabular}}\n\n"
    before, after = (
        ("", "") if node.type in _LISTS and depth > DEEPEST_LIST else _AROUND.get(node.type, ("", ""))
    )
    return before + inner + after


def _code_lines(code: str) -> Iterator[str]:
    for line in code.rstrip("\n").split("\n"):
        yield rf"\noindent\texttt{{{escaped(line).replace(' ', '~')}}}\par" + "\n"
