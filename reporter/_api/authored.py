"""Take the author's own items into a report."""

import io
from typing import TYPE_CHECKING

import pandas as pd

from reporter._core.errors import InputError
from reporter._document.blocks import Notes, Picture

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DPI = 200
_MOST_PIXELS = 2400  # on the longer side; the page shows a larger figure smaller anyway


def content_of(item: object, number: int) -> Notes | Picture | pd.DataFrame:
    """A copy of the item as it is now, so that later changes to it do not reach the report."""
    if isinstance(item, str):
        return Notes(item)
    if isinstance(item, Picture):  # from a pickled report
        return item
    if isinstance(item, pd.DataFrame):
        if not len(item.columns):
            raise InputError(f"Item {number} of the report is a DataFrame with no columns. Leave it out.")
        return item.copy()
    from matplotlib.figure import Figure

    if isinstance(item, Figure):
        return _picture(item)
    remedy = (
        "its .figure"
        if isinstance(getattr(item, "figure", None), Figure)
        else "a result, comparison, study, Markdown string, matplotlib figure or DataFrame"
    )
    raise InputError(f"Item {number} of the report is of type {type(item).__name__}. Pass {remedy}.")


def _picture(figure: "Figure") -> Picture:
    """A PNG, which shows any fonts and any number of points as the author saw them."""
    target, dpi = io.BytesIO(), min(DPI, _MOST_PIXELS / max(figure.get_size_inches()))
    figure.savefig(target, format="png", dpi=dpi, bbox_inches="tight", metadata={"Software": None})
    png = target.getvalue()
    width, height = (int.from_bytes(png[start : start + 4]) / dpi for start in (16, 20))
    titles = (figure.get_suptitle(), *(axes.get_title() for axes in figure.axes))
    return Picture(png, width, height, next(filter(None, titles), ""))
