"""A line of drop-downs and sliders, in which a choice may depend on those before it."""

from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets

from reporter._document.views import Choice, Slider, State
from reporter._messages import Text, catalogues, plain, shortened, translated
from reporter._render.characters import one_line

OPTION_LENGTH = 90


def in_this_language(callback: Callable[[Any], None]) -> Callable[[Any], None]:
    """A click comes after the call that chose the language has returned."""
    return translated(catalogues.active.get())(callback)


def labelled(name: Text, **layout: str) -> dict[str, Any]:
    return {
        "description": one_line(name),
        "style": {"description_width": "initial"},
        "layout": {"margin": "2px 16px 2px 0", "max_width": "100%", **layout},
    }


def line_of(widgets: Sequence[Any]) -> Any:
    return ipywidgets.HBox(list(widgets), layout={"flex_flow": "row wrap", "align_items": "center"})


class Controls:
    def __init__(self, controls: Sequence[Choice | Slider], on_change: Callable[[], None]) -> None:
        self._controls = controls
        self._on_change = on_change
        self._offered: list[Sequence[tuple[Text, Any]]] = [() for _ in controls]
        self._refreshing = False
        self.widgets = [_widget(control) for control in controls]
        for widget in self.widgets:
            widget.observe(in_this_language(self._changed), "value")

    def state(self, outer: State) -> dict[Text, Any]:
        """`outer` and the controls' values, after bringing each choice's options up to date."""
        state = dict(outer)
        self._refreshing = True
        try:
            for i, control in enumerate(self._controls):
                if isinstance(control, Choice):
                    state[control.name] = self._choose(i, control.options(state))
                else:
                    state[control.name] = self.widgets[i].value
        finally:
            self._refreshing = False
        return state

    def _choose(self, i: int, options: Sequence[tuple[Text, Any]]) -> Any:
        """Keep the chosen value where it is still on offer."""
        dropdown, values = self.widgets[i], [value for _, value in options]
        chosen = [] if dropdown.value is None else [self._offered[i][dropdown.value][1]]
        position = next((values.index(value) for value in chosen if value in values), 0)
        self._offered[i] = options
        # Positions stand for the values, since ipywidgets takes None for "nothing chosen".
        texts = [one_line(shortened(plain(label), OPTION_LENGTH)) for label, _ in options]
        labels = tuple((text, n) for n, text in enumerate(texts))
        if labels != dropdown.options:
            dropdown.options = labels
        dropdown.value = position if options else None
        dropdown.disabled = len(options) < 2
        return values[position] if options else None

    def _changed(self, _: object) -> None:
        if not self._refreshing:
            self._on_change()


def _widget(control: Choice | Slider) -> Any:
    if isinstance(control, Choice):
        return ipywidgets.Dropdown(options=(), **labelled(control.name, width="auto"))
    whole = all(isinstance(n, int) for n in (control.low, control.high, control.step, control.start))
    digits = len(f"{control.step:.2g}".partition(".")[2]) if control.step >= 1e-4 else 6
    return (ipywidgets.IntSlider if whole else ipywidgets.FloatSlider)(
        value=control.start,
        min=control.low,
        max=control.high,
        step=control.step,
        readout_format=",d" if whole else f".{digits}f",
        continuous_update=False,
        **labelled(control.name, width="420px"),
    )
