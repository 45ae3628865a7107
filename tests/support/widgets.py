"""Works a widget as a user would, without a browser. Only the open tab can be seen."""

import ipywidgets
from bs4 import BeautifulSoup


def descendants(widget, kind=ipywidgets.Widget):
    if isinstance(widget, kind):
        yield widget
    children = getattr(widget, "children", ())
    for child in [children[widget.selected_index]] if isinstance(widget, ipywidgets.Tab) else children:
        yield from descendants(child, kind)


def control(widget, name):
    return next(each for each in descendants(widget) if getattr(each, "description", "") == name)


def choose(widget, name, label):
    control(widget, name).label = label


def shown_text(widget):
    html = [BeautifulSoup(each.value, "html.parser").text for each in descendants(widget, ipywidgets.HTML)]
    return "\n".join([*html, *(label.value for label in descendants(widget, ipywidgets.Label))])
