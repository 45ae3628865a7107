"""A study's heading and its verdict."""

from collections.abc import Sequence
from dataclasses import replace

from reporter._core.comparison.wording import SEEDS_AND_ITEMS
from reporter._core.stats.intervals import interval_of
from reporter._core.study.experiment import Experiment, Outcome
from reporter._core.study.verdicts import basis, overall_lead
from reporter._core.study.wording import (
    TOO_FEW_ITEMS,
    allowance,
    datasets_of,
    few_datasets,
    movement,
    name,
    no_mean,
    score_name,
    step_name,
)
from reporter._document.blocks import Callout, Heading
from reporter._document.charts import Tone
from reporter._document.comparison.runs import counted
from reporter._messages import Message, Text, capitalized, dotted, listed, msg, msgn, sentences, shortened

_LONGEST_TITLE_NAME = 40


def heading(experiment: Experiment) -> Heading:
    grid, challengers = experiment.grid, experiment.challengers
    baseline = shortened(experiment.baseline_name, _LONGEST_TITLE_NAME)
    title: Text = baseline or msg("Evaluation results")
    if challengers:
        several = msgn("{count} system", "{count} systems", len(challengers))
        system = shortened(challengers[0], _LONGEST_TITLE_NAME) if len(challengers) == 1 else several
        title = msg("{system} against {baseline}", system=system, baseline=baseline)
    dataset, (run, *_) = next(iter(grid.datasets.items()))
    size = dotted(shortened(dataset, _LONGEST_TITLE_NAME), run.unit.counted(len(run)))
    metrics = list(
        dict.fromkeys(
            each.metrics[name].word
            for each in experiment.measures
            for name in grid.datasets
            if name in each.keys
        )
    )
    counts = [len(runs) for each in experiment.contrasts.values() for runs in each.runs.values()]
    facts = (
        msgn("{count} dataset", "{count} datasets", len(grid.datasets)) if len(grid.datasets) > 1 else size,
        counted(counts) if len(counts) > 1 else msgn("{count} run", "{count} runs", counts[0]),
        msgn("{count} checkpoint", "{count} checkpoints", len(grid.steps)) if len(grid.steps) > 1 else "",
        msg("decided on {metrics}", metrics=listed(metrics)) if challengers else "",
    )
    return Heading(msg("Experiment review"), title, dotted(*facts))


def ranked(experiment: Experiment) -> list[str]:
    """The challengers, best first: by their overall gain or, with none, by the datasets that they win."""

    def standing(system: str) -> tuple[bool, float]:
        overall = experiment.overall(system)
        return bool(overall), overall[0].gain if overall else sum(
            each.verdict for each in experiment.by_dataset(system)
        )

    return sorted(experiment.challengers, key=standing, reverse=True)


def verdict(experiment: Experiment) -> Callout:
    worded = {0: _lone, 1: _on_one}.get(len(experiment.challengers), _on_several)
    return replace(worded(experiment), prominent=True)


def _on_one(experiment: Experiment) -> Callout:
    (system,) = experiment.challengers
    overall, own = experiment.overall(system), experiment.by_dataset(system)
    better, worse = datasets_of(own, 1), datasets_of(own, -1)
    verdicts = {each.verdict for each in overall} - {0}
    lead = (
        _lead(overall, bool(better), bool(worse))
        if overall
        else _lead_without_mean(own, bool(better), bool(worse))
    )
    tone: Tone = "bad" if -1 in verdicts else "good" if verdicts and not worse else "neutral"
    names = {"system": name(system), "baseline": name(experiment.baseline_name)}
    return Callout(
        lead.given(better=few_datasets(better), worse=few_datasets(worse), **names),
        basis(experiment, system),
        tone,
    )


def _lead(overall: Sequence[Outcome], better: bool, worse: bool) -> Message:
    verdicts = {each.verdict for each in overall} - {0}
    if len(verdicts) > 1:
        return msg("{system} is better on some deciding scores and worse on others.")
    if verdicts == {1} and worse:
        return msg("{system} is better overall, but worse on {worse}.")
    if verdicts == {-1} and better:
        return msg("{system} is worse overall, though better on {better}.")
    if verdicts or not (better or worse):
        return overall_lead(overall, sum(verdicts))
    if better and worse:
        return msg("No clear gain overall: better on {better}, worse on {worse}.")
    if better:
        return msg("No clear gain overall, though better on {better}.")
    return msg("No clear change overall, but worse on {worse}.")


def _lead_without_mean(own: Sequence[Outcome], better: bool, worse: bool) -> Message:
    if better and worse:
        return msg("{system} is better on {better} and worse on {worse}.")
    if better:
        return msg("{system} is better than {baseline} on {better}.")
    if worse:
        return msg("{system} is worse than {baseline} on {worse}.")
    if own:
        return msg("No dataset shows a clear difference.")
    return msg("{system} cannot be compared with {baseline}.")


def _on_several(experiment: Experiment) -> Callout:
    systems = ranked(experiment)
    judged = {system: found for system in systems if (found := experiment.overall(system))}
    everything = [each for system in systems for each in judged.get(system) or experiment.by_dataset(system)]
    fields = {"baseline": name(experiment.baseline_name)}
    gain, lose = (
        [system for system in systems if datasets_of(experiment.by_dataset(system), direction)]
        for direction in (1, -1)
    )
    if not judged:
        lead = msgn(
            "{systems} is better than {baseline} on at least one dataset.",
            "{systems} are better than {baseline} on at least one dataset.",
            len(gain),
            systems=_few(gain),
        )
        lead = lead if gain else msg("No system is clearly better than {baseline} on any dataset.")
        why = no_mean(experiment) or msg("A score is missing, so there is no overall verdict.")
        return Callout(lead.given(**fields), sentences(_losers(lose), why, allowance(everything)), "neutral")
    worse = [system for system, found in judged.items() if datasets_of(found, -1)]
    better = [system for system, found in judged.items() if datasets_of(found, 1) and system not in worse]
    if len(better) == 1:
        lead = overall_lead(judged[better[0]], 1).given(system=name(better[0]))
    elif better:
        lead = msg(
            "{count} of {total} systems are better than {baseline}.", count=len(better), total=len(systems)
        )
    else:
        lead = msg("No system is clearly better than {baseline}.")
    # In an ablation, the reader wants to know which removal hurts most.
    shown = better[0] if better else worse[-1] if worse else systems[0]
    if better:
        pointer = msg("{system} gains most.") if len(better) > 1 else None
    else:
        pointer = msg("{system} loses most.") if worse else msg("{system} scores highest of the others.")
    unclear = len(judged) - len(better) - len(worse)
    details = (
        pointer.given(system=name(shown)) if pointer else "",
        movement(next((each for each in judged[shown] if each.verdict), judged[shown][0])),
        msgn("{count} system is worse.", "{count} systems are worse.", len(worse)) if worse else "",
        msgn("{count} system shows no clear change.", "{count} systems show no clear change.", unclear)
        if unclear and (better or worse)
        else "",
        _losers([system for system in lose if system not in worse]),
        allowance(everything),
    )
    return Callout(lead.given(**fields), sentences(*details), "good" if better else "neutral")


def _few(systems: Sequence[str]) -> Text:
    """One or two by name, or else their number."""
    if len(systems) > 2:
        return msgn("{count} system", "{count} systems", len(systems))
    return listed([name(each) for each in systems])


def _losers(systems: Sequence[str]) -> Text:
    sentence = msgn(
        "{systems} is worse on at least one dataset.",
        "{systems} are worse on at least one dataset.",
        len(systems),
        systems=_few(systems),
    )
    return sentence if systems else ""


def _lone(experiment: Experiment) -> Callout:
    dataset, system = experiment.whole, experiment.baseline_name
    if dataset is None:
        return Callout(msg("Each dataset has its own score."), no_mean(experiment), "neutral")
    key, metric = next(iter(experiment.deciding[dataset].items()))
    last = experiment.grid.last(dataset, system)
    runs = experiment.scores[last][key]
    lead = (
        msg("{metric} is {score}.")
        if last.step is None
        else msg("{metric} is {score} at the last step, {step}.", step=step_name(last.step))
    )
    low, high = map(metric.show, interval_of(runs))
    interval = msg("Its 95% interval is {low} to {high}.", low=low, high=high)
    details: list[Text] = [TOO_FEW_ITEMS if experiment.too_few(dataset, key) else interval]
    if runs.count == 1:
        details.append(msg("With one run, the effect of retraining with another seed was not measured."))
    elif interval in details:
        details.append(SEEDS_AND_ITEMS)
    if len(runs.scores) > 1:
        low, high = metric.show(runs.scores.min()), metric.show(runs.scores.max())
        details.append(msg("Single seeds score from {low} to {high}.", low=low, high=high))
    details.append(metric.direction_note)
    lead = lead.given(metric=capitalized(score_name(dataset, metric)), score=metric.show(runs.mean))
    return Callout(lead, sentences(*details), "neutral")
