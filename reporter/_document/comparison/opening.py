"""What a comparison's first page says: the verdict, the scores and each system's own findings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from reporter._core.comparison.contrast import Contrast
from reporter._core.comparison.wording import scope
from reporter._core.findings import Observation
from reporter._document import cells
from reporter._document.blocks import Callout, Card, Scorecard
from reporter._document.charts import Tone
from reporter._document.comparison.tables import change_interval, ranked
from reporter._document.composer import Composer
from reporter._document.part import FULL_SCORECARD, callout
from reporter._document.selection import EVERYTHING
from reporter._messages import Message, Text, english, listed, msg, msgn, quoted, sentences


def _names(names: Sequence[str], limit: int) -> Text:
    return listed([quoted(name) for name in names], limit)


def verdict_on_one(finding: Observation) -> Callout:
    return replace(callout(finding), tone="neutral") if finding.code == "no-difference" else callout(finding)


def verdict_on_several(contrast: Contrast, findings: Mapping[str, Observation]) -> Callout:
    groups: dict[tuple[str, Message], list[str]] = {}
    for name, finding in findings.items():
        groups.setdefault((finding.code, _outcome(contrast, name, finding.code)), []).append(name)
    outcomes = {
        (code, outcome): outcome.given(count=len(names), systems=_names(names, 4))
        for (code, outcome), names in groups.items()
    }
    best = next((group for group in groups if group[0] == "improvement"), None)
    none_better = msg("No system is clearly better than {baseline}.", baseline=quoted(contrast.baseline_name))
    lead = outcomes.pop(best) if best else none_better
    details = list(outcomes.values())
    key = contrast.headline[0]
    metric = contrast.baseline.metric(key)
    undecided = [name for name, finding in findings.items() if finding.code == "no-difference"]
    if (reach := max((contrast.detectable(name, key) for name in undecided), default=0)) > 0:
        details.append(
            msg(
                "This test set usually shows a change in {metric} of {size} or more.",
                metric=metric.word,
                size=metric.show_size(reach),
            )
        )
    details.append(msg("Each system is tested against the baseline only."))
    tone: Tone = "good" if best else "neutral" if len(undecided) == len(findings) else "bad"
    return Callout(lead, sentences(*details), tone)


def _outcome(contrast: Contrast, name: str, code: str) -> Message:
    """The system's verdict, with the fields `systems` and `count` left open for all that share it."""
    better, worse = scope(contrast, name, 1), scope(contrast, name, -1)
    baseline = quoted(contrast.baseline_name)
    if code == "improvement" and better:
        return msgn(
            "{systems} is better than {baseline} on {metrics}.",
            "{systems} are better than {baseline} on {metrics}.",
            baseline=baseline,
            metrics=better,
        )
    if code == "improvement":
        return msgn(
            "{systems} is better than {baseline}.", "{systems} are better than {baseline}.", baseline=baseline
        )
    if code == "regression" and worse:
        return msgn("{systems} is worse on {metrics}.", "{systems} are worse on {metrics}.", metrics=worse)
    if code == "regression":
        return msgn("{systems} is worse.", "{systems} are worse.")
    if code == "metrics-disagree":
        return msgn(
            "{systems} is better on {better} but worse on {worse}.",
            "{systems} are better on {better} but worse on {worse}.",
            better=better,
            worse=worse,
        )
    return msgn("{systems} shows no detectable difference.", "{systems} show no detectable difference.")


def own_findings(contrast: Contrast) -> list[Observation]:
    """One finding of each kind from the systems' own reports, the best challenger's by preference."""
    kinds: dict[str, list[tuple[str, Observation]]] = {}
    for name in (*ranked(contrast), contrast.baseline_name):
        for each in contrast.analyses[name].observations:
            # Format 1 keeps its notes as English, so only that form is common to saved and fresh results.
            kind = english(each.lead) if each.code == "input-assumption" else each.code
            kinds.setdefault(kind, []).append((name, each))
    found = []
    for holders in kinds.values():
        first_name, first = holders[0]
        if len(holders) < len(contrast.systems) or any(each.message != first.message for _, each in holders):
            others = list(dict.fromkeys(name for name, _ in holders if name != first_name))
            also = msg("Also found for {systems}.", systems=_names(others, 3)) if others else ""
            lead = msg("{system}: {finding}", system=quoted(first_name), finding=first.lead)
            first = replace(first, lead=lead, detail=sentences(first.detail, also))
        stake = max(each.stake for _, each in holders)
        found.append(replace(first, stake=stake, evidence={**first.evidence, "system": first_name}))
    return sorted(found, key=lambda each: -each.stake)


def scorecard(contrast: Contrast, system: Composer[Any], baseline: Composer[Any]) -> Scorecard:
    name = system.evaluation.context.name
    cards = []
    for key in contrast.headline:
        metric, change = contrast.baseline.metric(key), contrast.differences[name, key]
        arrow = "▲" if change.delta > 0 else "▼" if change.delta < 0 else ""
        cards.append(
            Card(
                system.label(key),
                metric.show(contrast[name].scores[key]),
                change_interval(contrast, key, change).shown,
                (arrow, " ", metric.show_size(change.delta)) if arrow else "",
                cells.tone_of(contrast.verdict(name, key)),
                EVERYTHING,
            )
        )
    before = {card.label: card.value for card in baseline.context_cards()}
    for card in system.context_cards()[: max(FULL_SCORECARD - len(cards), 0)]:
        note = msg("baseline {value}", value=before[card.label]) if card.label in before else ""
        cards.append(replace(card, note=note))
    caption = msg(
        "Scores of {system}, with the change from {baseline} and its interval.",
        system=quoted(name),
        baseline=quoted(contrast.baseline_name),
    )
    return Scorecard(tuple(cards), caption)
