"""Sections about runs, for comparisons and studies."""

from collections.abc import Mapping, Sequence

from reporter._core.info import DATASET, SEED, STEP, Info, Scalar
from reporter._core.metric import Metric
from reporter._core.stats.distributions import LEVEL
from reporter._core.stats.run_differences import RunDifference
from reporter._document import cells
from reporter._document.blocks import Paragraph, Section, Table
from reporter._document.charts import DotGroup, DotPanel, Dots, Split
from reporter._messages import Span, Text, formatted, listed, msg, msgn, quoted, sentences, shortened

_MOSTLY = 2 / 3
_SYSTEMS_ACROSS = 4


def counted(counts: Sequence[int]) -> Text:
    """For a subtitle: how many runs the systems have."""
    fewest, most = min(counts), max(counts)
    if fewest < most:
        return msg("{fewest} to {most} runs each", fewest=fewest, most=most)
    return msgn("{count} run each", "{count} runs each", most)


def dot_panel(title: Text, metric: Metric, scores: Mapping[str, Sequence[float]], baseline: str) -> DotPanel:
    groups = (
        DotGroup(
            shortened(name, 40),
            tuple(float(score) * metric.scale for score in own),
            "neutral" if name == baseline else "good",
        )
        for name, own in scores.items()
    )
    return DotPanel(title, tuple(groups))


def every_run(panels: Sequence[DotPanel], note: Text = "") -> Section:
    caption = sentences(
        msg("A dot is one run and the line is their mean."),
        msg("All panels have the same scale.") if len(panels) > 1 else "",
        note,
    )
    return Section(msg("Every run"), (Dots(tuple(panels), caption),))


def what_would_settle(
    metric: Metric, change: RunDifference, *, settled: bool, system: str = ""
) -> list[Section]:
    """The shares of a change's uncertainty that seeds and items cause. `settled`: it has a verdict."""
    seeds, items = change.seeds.reach(LEVEL), change.items.reach(LEVEL)
    if not seeds + items > 0:
        return []
    if not seeds:
        advice = msg("All runs of a system score the same. Check that they differ in their seed.")
    elif change.seed_share > _MOSTLY:
        advice = msg(
            "More seeds would help most. With many seeds the interval would shrink from ±{now} towards "
            "±{limit}."
        )
    elif change.seed_share < 1 - _MOSTLY:
        advice = msg(
            "More test items would help most. With any number of seeds the interval would still be about "
            "±{limit}."
        )
    else:
        advice = msg(
            "More seeds and more test items would both help. Seeds alone could shrink the interval from "
            "±{now} towards ±{limit}."
        )
    now = metric.show_size((change.high - change.low) / 2)
    share = round(change.seed_share, 2)  # so that the two add up to 100%
    split = Split(
        1 - share,
        msg("Test items {share}", share=formatted(1 - share, ".0%")),
        msg("Seeds {share}", share=formatted(share, ".0%")),
        msg("Shares of the uncertainty in the change of {system}.", system=quoted(system))
        if system
        else msg("Shares of the uncertainty in the change of {metric}.", metric=metric.word),
    )
    title = msg("What would sharpen it") if settled else msg("What would settle it")
    return [Section(title, (Paragraph(advice.given(now=now, limit=metric.show_size(items))), split))]


def what_differs(infos: Mapping[str, Sequence[Info]], most_rows: int) -> list[Section]:
    """The `info` in which systems differ, given that of each system's runs."""
    keys = dict.fromkeys(key for own in infos.values() for info in own for key in info)
    values = {
        key: [list(dict.fromkeys(info[key] for info in own if key in info)) for own in infos.values()]
        for key in keys
    }
    # Seeds, datasets and steps tell a system's runs apart, unless each system has just one.
    differing = [
        key
        for key, own in values.items()
        if any(set(each) != set(own[0]) for each in own)
        and not (key in (DATASET, SEED, STEP) and any(len(each) > 1 for each in own))
    ]
    if not differing:
        return []
    names: list[Text] = [shortened(name, 40) for name in infos]
    across = len(names) <= _SYSTEMS_ACROSS
    shown = differing[: most_rows if across else _SYSTEMS_ACROSS]
    grid: list[Sequence[Text]] = [
        [msg("Setting") if across else msg("System"), *names],
        *([shortened(key, 40), *map(_values, values[key])] for key in shown),
    ]
    titles, *rows = grid if across else zip(*grid, strict=True)
    caption = sentences(
        cells.cut(len(shown), msgn("{count} setting", "{count} settings", len(differing))),
        "" if across else cells.cut(most_rows, msgn("{count} system", "{count} systems", len(names))),
    )
    table = Table(tuple(map(cells.words, titles)), tuple(map(tuple, rows[:most_rows])), caption, False)
    return [Section(msg("What differs between the systems"), (table,))]


def _values(values: Sequence[Scalar]) -> Text:
    shown = [shortened(str(value), 40) for value in values[:2]]
    return listed(shown, 2, len(values)) if values else Span(msg("not given"), "muted")
