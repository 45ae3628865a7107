"""What a comparison's first page says: the verdict, the scores and each system's own findings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from reporter._core.comparison.contrast import Contrast
from reporter._core.comparison.verdicts import scope
from reporter._core.findings import Observation
from reporter._core.wording import listed, quoted
from reporter._document import cells
from reporter._document.blocks import Callout, Card, Scorecard
from reporter._document.charts import Tone
from reporter._document.comparison.tables import change_interval, ranked
from reporter._document.composer import Composer
from reporter._document.part import FULL_SCORECARD, callout
from reporter._document.text import with_names

_PLURAL_VERBS = {"is": "are", "shows": "show"}


def _names(names: Sequence[str], limit: int) -> str:
    return listed([quoted(name) for name in names], limit)


def verdict_on_one(finding: Observation) -> Callout:
    return replace(callout(finding), tone="neutral") if finding.code == "no-difference" else callout(finding)


def verdict_on_several(contrast: Contrast, findings: Mapping[str, Observation]) -> Callout:
    groups: dict[tuple[str, str], list[str]] = {}
    for name, finding in findings.items():
        groups.setdefault((finding.code, _outcome(contrast, name, finding.code)), []).append(name)
    sentences = {
        (code, outcome): f"{_names(names, 4)} {outcome if len(names) == 1 else _for_several(outcome)}."
        for (code, outcome), names in groups.items()
    }
    best = next((group for group in groups if group[0] == "improvement"), None)
    lead = (
        sentences.pop(best) if best else f"No system is clearly better than {quoted(contrast.baseline_name)}."
    )
    details = list(sentences.values())
    key = contrast.headline[0]
    metric = contrast.baseline.metric(key)
    undecided = [name for name, finding in findings.items() if finding.code == "no-difference"]
    if (reach := max((contrast.detectable(name, key) for name in undecided), default=0)) > 0:
        details.append(
            f"This test set usually shows a change in {metric.word} of {metric.show_size(reach)} or more."
        )
    details.append("Each system is tested against the baseline only.")
    tone: Tone = "good" if best else "neutral" if len(undecided) == len(findings) else "bad"
    return Callout(with_names(lead), with_names(" ".join(details)), tone)


def _outcome(contrast: Contrast, name: str, code: str) -> str:
    if code == "improvement":
        return f"is better than {quoted(contrast.baseline_name)}{scope(contrast, name, 1)}"
    if code == "regression":
        return f"is worse{scope(contrast, name, -1)}"
    if code == "metrics-disagree":
        return f"is better{scope(contrast, name, 1)} but worse{scope(contrast, name, -1)}"
    return "shows no detectable difference"


def _for_several(outcome: str) -> str:
    verb, _, rest = outcome.partition(" ")
    return f"{_PLURAL_VERBS[verb]} {rest}"


def own_findings(contrast: Contrast) -> list[Observation]:
    """One finding of each kind from the systems' own reports, the best challenger's by preference."""
    kinds: dict[str, list[tuple[str, Observation]]] = {}
    for name in (*ranked(contrast), contrast.baseline_name):
        for each in contrast.analyses[name].observations:
            kinds.setdefault(each.lead if each.code == "input-assumption" else each.code, []).append(
                (name, each)
            )
    found = []
    for holders in kinds.values():
        first_name, first = holders[0]
        if len(holders) < len(contrast.systems) or any(each.message != first.message for _, each in holders):
            others = list(dict.fromkeys(name for name, _ in holders if name != first_name))
            also = f" Also found for {_names(others, 3)}." if others else ""
            first = replace(
                first, lead=f"{quoted(first_name)}: {first.lead}", detail=str(first.detail) + also
            )
        found.append(replace(first, stake=max(each.stake for _, each in holders)))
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
                f"{arrow} {metric.show_size(change.delta)}" if arrow else "",
                cells.tone_of(contrast.verdict(name, key)),
            )
        )
    before = {card.label: card.value for card in baseline.context_cards()}
    for card in system.context_cards()[: max(FULL_SCORECARD - len(cards), 0)]:
        cards.append(replace(card, note=f"baseline {before[card.label]}" if card.label in before else ""))
    caption = (
        f"Scores of {quoted(name)}, with the change from {quoted(contrast.baseline_name)} and its interval."
    )
    return Scorecard(tuple(cards), with_names(caption))
