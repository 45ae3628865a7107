"""The tables of a report as a LaTeX fragment, to paste into a paper."""

from reporter._render.latex.tables import render_latex

__all__ = ["render_latex"]
