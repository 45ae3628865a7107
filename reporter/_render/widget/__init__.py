"""The explorer, on ipywidgets."""

from reporter._render.widget.explorer import build_widget

__all__ = ["build_widget"]
