"""The names and sentences that a study's findings and its report share."""

from collections.abc import Iterable, Sequence

from reporter._core.comparison.wording import NO_RETRAINING, SEEDS_AND_ITEMS, from_to
from reporter._core.metric import Metric
from reporter._core.study.experiment import Experiment, Outcome
from reporter._core.study.grid import MEAN, Place, Step
from reporter._messages import (
    Span,
    Text,
    capitalized,
    formatted,
    listed,
    msg,
    msgn,
    quoted,
    sentences,
    shortened,
)

_LONGEST_NAME = 32

TOO_FEW_ITEMS = msg("There are too few test items for an interval.")


def name(text: str) -> Text:
    return quoted(shortened(text, _LONGEST_NAME))


def system_name(system: str) -> Text:
    return name(system) if system else msg("the system")


def datasets_of(outcomes: Iterable[Outcome], verdict: int) -> list[str]:
    return list(dict.fromkeys(each.dataset for each in outcomes if each.verdict == verdict))


def few_datasets(datasets: Sequence[str]) -> Text:
    """One or two by name, or else their number."""
    if len(datasets) > 2:
        return msgn("{count} dataset", "{count} datasets", len(datasets))
    return listed([name(each) for each in datasets])


def step_name(step: Step) -> Text:
    if isinstance(step, str):
        return Span(shortened(step, _LONGEST_NAME), "name")
    return "" if step is None else f"{step:,}" if isinstance(step, int) else formatted(step)


def place_name(place: Place) -> Text:
    found = system_name(place.system)
    if place.dataset:
        found = msg("{system} on {dataset}", system=found, dataset=name(place.dataset))
    return found if place.step is None else msg("{run} at step {step}", run=found, step=step_name(place.step))


def score_name(dataset: str, metric: Metric) -> Text:
    return msg("mean {metric}", metric=metric.word) if dataset == MEAN else metric.word


def movement(outcome: Outcome) -> Text:
    metric, change = outcome.metric, outcome.change
    label = capitalized(score_name(outcome.dataset, metric))
    no_interval = outcome.too_few or change.low == change.high
    caution = msg(
        "The interval leaves out 0, but the stricter test behind verdicts does not rule out chance."
    )
    return sentences(
        from_to(label, metric, outcome.before.mean, outcome.after.mean, None if no_interval else change),
        TOO_FEW_ITEMS if outcome.too_few else caution if outcome.overruled else "",
        metric.direction_note,
    )


def changes_on(outcomes: Sequence[Outcome]) -> Text:
    """The largest first."""
    each = [
        msg(
            "{dataset} ({metric} {change})",
            dataset=name(outcome.dataset),
            metric=outcome.metric.word,
            change=outcome.metric.show(outcome.change.delta, signed=True),
        )
        for outcome in sorted(outcomes, key=lambda outcome: -abs(outcome.gain))
    ]
    return listed(each)


def allowance(outcomes: Sequence[Outcome]) -> Text:
    """Which sources of chance these verdicts allow for."""
    if not outcomes:
        return ""
    if all(
        len(part.scores) == 1 for each in outcomes for part in (*each.before.datasets, *each.after.datasets)
    ):
        return NO_RETRAINING
    if not all(each.spread.seeds_measured for each in outcomes):
        return msg("Where both systems have one run, the effect of retraining was not measured.")
    if any(each.spread.borrowed for each in outcomes):
        return msg("Where a system has one run, its seeds are assumed to vary as much as the other’s.")
    return SEEDS_AND_ITEMS


def no_mean(experiment: Experiment) -> Text:
    """Why several datasets have no mean, if they have none."""
    if experiment.whole is not None:
        return ""
    metrics = experiment.measures[0].metrics.values()
    if odd := list(dict.fromkeys(each.word for each in metrics if (each.low, each.high) != (0, 1))):
        return msgn(
            "There is no mean over datasets, because {metrics} is not a share between 0 and 1.",
            "There is no mean over datasets, because {metrics} are not shares between 0 and 1.",
            len(odd),
            metrics=listed(odd),
        )
    return msg("There is no mean over datasets, because lower is better for only some of their scores.")
