"""The explorer's shared parts: filters, search and pages of examples."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter._core.analysis import Analysis
from reporter._core.arrays import Bools, Ints, owners, to_numpy, unnested
from reporter._core.comparison.contrast import Contrast
from reporter._core.evaluation import ID, TEXT, Evaluation
from reporter._core.slices import Slicing, chosen
from reporter._document.blocks import Block, Example, Heading, Paragraph
from reporter._document.composer import Composer
from reporter._document.views import Choice, Drawing, Explorer, Slider, State, View
from reporter._messages import Text, msg, shortened

_SLICE, _SYSTEM, _SHOW = msg("Slice"), msg("System"), msg("Show")
_MOST_OPTIONS = 100


def single_explorer(
    heading: Heading, summary: Sequence[Block], analysis: Analysis, composer: Composer[Any]
) -> Explorer:
    evaluation = composer.evaluation
    slicings = chosen(analysis.slicings, composer.layout.by)
    search = _searcher(evaluation)
    measure, quality = evaluation.item_quality()
    worst_first = np.argsort(quality, kind="stable")

    def draw_all(state: State, mask: Bools) -> Drawing:
        return Drawing(
            (Paragraph(msg("The worst by {measure} come first.", measure=measure), muted=True),),
            worst_first[mask[worst_first]],
        )

    return Explorer(
        heading,
        tuple(summary),
        _slice_filter(slicings),
        _is_searchable(evaluation),
        lambda state, text: _in_slice(slicings, state, search(text)),
        (*composer.views(), View(msg("All {items}", items=evaluation.unit.many), (), draw_all)),
        lambda state, rows: _page(composer, None, rows),
    )


def comparison_explorer(
    heading: Heading, summary: Sequence[Block], contrast: Contrast, composers: Mapping[str, Composer[Any]]
) -> Explorer:
    baseline = composers[contrast.baseline_name]
    slicings = chosen(contrast.slicings, baseline.layout.by)
    searches = {name: _searcher(composer.evaluation) for name, composer in composers.items()}
    views = {name: composers[name].views() for name in contrast.challengers}
    shown = [
        (msg("All"), "all"),
        (msg("Fixed: better than the baseline"), "fixed"),
        (msg("Broken: worse than the baseline"), "broken"),
    ]
    filters = (
        Choice(_SYSTEM, lambda state: [(shortened(name, 60), name) for name in contrast.challengers]),
        Choice(_SHOW, lambda state: shown),
        *_slice_filter(slicings),
    )

    def matching(state: State, text: str) -> Bools:
        mask = _in_slice(
            slicings, state, searches[state[_SYSTEM]](text) | searches[contrast.baseline_name](text)
        )
        gains = contrast.item_gains[state[_SYSTEM]]
        return mask if state[_SHOW] == "all" else mask & (gains > 0 if state[_SHOW] == "fixed" else gains < 0)

    def draw_changes(state: State, mask: Bools) -> Drawing:
        rows = np.flatnonzero(mask)
        gains = contrast.item_gains[state[_SYSTEM]][rows]
        sentence = msg(
            "{better} better, {worse} worse and {same} the same by {measure}. The largest changes come "
            "first.",
            better=contrast.baseline.unit.counted((gains > 0).sum()),
            worse=(gains < 0).sum(),
            same=(gains == 0).sum(),
            measure=contrast.baseline.item_quality()[0],
        )
        return Drawing((Paragraph(sentence),), rows[np.argsort(-np.abs(gains), kind="stable")])

    titles = [view.title for view in views[contrast.challengers[0]]]
    shared = [
        title for title in titles if all(title in [view.title for view in own] for own in views.values())
    ]
    return Explorer(
        heading,
        tuple(summary),
        filters,
        _is_searchable(baseline.evaluation),
        matching,
        (View(msg("Changes"), (), draw_changes), *(_for_chosen_system(title, views) for title in shared)),
        lambda state, rows: _page(composers[state[_SYSTEM]], baseline, rows),
    )


def _for_chosen_system(title: Text, views: Mapping[str, Sequence[View]]) -> View:
    own = {name: next(view for view in each if view.title == title) for name, each in views.items()}

    def forwarded(place: int, control: Choice | Slider) -> Choice | Slider:
        def options(state: State) -> Sequence[tuple[Text, Any]]:
            choice = own[state[_SYSTEM]].controls[place]
            assert isinstance(choice, Choice)
            return choice.options(state)

        return replace(control, options=options) if isinstance(control, Choice) else control

    controls = tuple(forwarded(*pair) for pair in enumerate(next(iter(own.values())).controls))
    return View(title, controls, lambda state, mask: own[state[_SYSTEM]].draw(state, mask))


def _slice_filter(slicings: Sequence[Slicing]) -> tuple[Choice, ...]:
    options: list[tuple[Text, Any]] = [(msg("All"), ())]
    for number, slicing in enumerate(slicings):
        for code in np.sort(np.argsort(-slicing.counts, kind="stable")[:_MOST_OPTIONS]).tolist():
            label = msg(
                "{column}: {value} ({count})",
                column=slicing.title,
                value=shortened(slicing.name(code), 40),
                count=slicing.counts[code],
            )
            options.append((label, (number, code)))
    return (Choice(_SLICE, lambda state: options),) if slicings else ()


def _in_slice(slicings: Sequence[Slicing], state: State, mask: Bools) -> Bools:
    if not state.get(_SLICE):
        return mask
    number, code = state[_SLICE]
    return np.asarray(mask & (slicings[number].codes == code))


def _is_searchable(evaluation: Evaluation[Any]) -> bool:
    return evaluation.has_ids or bool(evaluation.text_kept.any())


def _searcher(evaluation: Evaluation[Any]) -> Callable[[str], Bools]:
    names = [name for name in (ID, TEXT, *evaluation.text_columns) if name in evaluation.items.column_names]

    @lru_cache(maxsize=4)
    def search(text: str) -> Bools:
        found = np.full(len(evaluation), not text)
        for name in names if text else ():
            found |= _holds(evaluation.items[name], text)
        return found

    return search


def _holds(column: pa.ChunkedArray, text: str) -> Bools:
    if pa.types.is_nested(column.type):
        values, lengths = unnested(column)
        return np.bincount(owners(lengths), _holds(values, text), len(lengths)) > 0
    matches = pc.match_substring(column.cast(pa.large_string()), text, ignore_case=True)
    return to_numpy(matches.fill_null(False))


def _page(composer: Composer[Any], baseline: Composer[Any] | None, rows: Ints) -> tuple[Block, ...]:
    examples = [
        composer.example(row, baseline) or Example(composer.outline(row, baseline), ())
        for row in rows.tolist()
    ]
    return (*examples, *composer.example_key())
