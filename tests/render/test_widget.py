import ipywidgets
import numpy as np
import pytest

from reporter import InputError
from reporter._document.blocks import Paragraph
from reporter._document.views import Choice, Drawing, Explorer, Slider, View
from reporter._render.widget import build_widget
from tests.support.documents import HEADING, HIDDEN, SPELLED_OUT
from tests.support.widgets import choose, control, descendants, shown_text

ITEMS = np.arange(24)


@pytest.fixture
def drawn():
    return []


@pytest.fixture
def explorer(drawn):
    def draw_multiples(state, mask):
        drawn.append("Multiples")
        rows = ITEMS[mask & (ITEMS % state["Divisor"] == (state["Remainder"] or 0))]
        return Drawing((Paragraph(f"{len(rows)} <found>"),), rows)

    def draw_threshold(state, mask):
        drawn.append("Threshold")
        if state["At"] == 1:
            raise InputError("It needs the text.")
        return Drawing((Paragraph(f"at {state['At']} and k {state['k']!r}"),))

    def remainders(state):
        return [("none", None), *((str(n), n) for n in range(1, state["Divisor"]))]

    choices = (
        Choice("Divisor", lambda _: [("two", 2), ("three", 3), (HIDDEN, 4)]),
        Choice("Remainder", remainders),
    )
    return Explorer(
        HEADING,
        (Paragraph("Summary."),),
        (Choice("Slice", lambda _: [("All", 24), ("First ten", 10)]),),
        True,
        lambda state, text: np.array([n < state["Slice"] and text in str(n) for n in ITEMS]),
        (
            View("Multiples", choices, draw_multiples),
            View("Threshold", (Slider("At", 0.0, 1.0, 0.05, 0.5), Slider("k", 1, 10, 1, 5)), draw_threshold),
        ),
        lambda state, rows: (Paragraph(f"items {rows.tolist()}"),),
    )


@pytest.fixture
def widget(explorer):
    return build_widget(explorer)


def test_paging_stops_at_both_ends(widget):
    assert "12 <found>" in shown_text(widget)
    assert control(widget, "Previous").disabled
    for _ in range(3):
        control(widget, "Next").click()
    assert "11–12 of 12" in shown_text(widget)
    assert "items [20, 22]" in shown_text(widget)
    assert control(widget, "Next").disabled
    choose(widget, "Divisor", "three")
    assert "items [0, 3, 6, 9, 12]" in shown_text(widget)


def test_a_dependent_choice_keeps_its_value_while_it_is_offered(widget, drawn):
    choose(widget, "Divisor", "three")
    choose(widget, "Remainder", "2")
    choose(widget, "Divisor", SPELLED_OUT)
    assert "items [2, 6, 10, 14, 18]" in shown_text(widget)
    choose(widget, "Divisor", "two")
    assert control(widget, "Remainder").label == "none"
    assert len(drawn) == 5  # once at first, then once per action


def test_a_tab_is_drawn_only_when_shown_and_stale(widget, drawn):
    tabs = next(descendants(widget, ipywidgets.Tab))
    choose(widget, "Slice", "First ten")
    assert "Threshold" not in drawn
    for index in (1, 0, 1):
        tabs.selected_index = index
    assert drawn == ["Multiples", "Multiples", "Threshold"]
    control(widget, "At").value = 0.25
    assert "at 0.25 and k 5" in shown_text(widget)
    control(widget, "At").value = 1
    assert "It needs the text." in shown_text(widget)


def test_search_narrows_the_slice(widget):
    control(widget, "Search").value = "2"
    assert "items [2, 12, 20, 22]" in shown_text(widget)
    choose(widget, "Slice", "First ten")
    assert "1 of 24 match" in shown_text(widget)
    control(widget, "Search").value = "x"
    assert "Nothing matches" in shown_text(widget)
    assert "items" not in shown_text(widget)


def test_several_explorers_keep_their_own_state(explorer):
    first, second = build_widget(explorer, explorer).children
    choose(first, "Divisor", "three")
    assert "8 <found>" in shown_text(first)
    assert "12 <found>" in shown_text(second)
