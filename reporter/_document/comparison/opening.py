"""What a comparison's first page says: the verdict, the scores and each system's own findings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from reporter._core.comparison.contrast import Contrast
from reporter._core.findings import Observation
from reporter._core.wording import agreeing, listed, quoted
from reporter._document import cells
from reporter._document.blocks import Callout, Card, Scorecard
from reporter._document.charts import Tone
from reporter._document.comparison.tables import change_interval, ranked
from reporter._document.composer import Composer
from reporter._document.part import FULL_SCORECARD, callout
from reporter._document.text import with_names

_OUTCOMES = {
    "metrics-disagree": (
        "is better on some scores and worse on others",
        "are better on some scores and worse on others",
    ),
    "regression": ("is worse", "are worse"),
    "no-difference": ("shows no detectable difference", "show no detectable difference"),
}


def _names(names: Sequence[str], limit: int) -> str:
    return listed([quoted(name) for name in names], limit)


def verdict_on_one(finding: Observation) -> Callout:
    return replace(callout(finding), tone="neutral") if finding.code == "no-difference" else callout(finding)


def verdict_on_several(contrast: Contrast, findings: Mapping[str, Observation]) -> Callout:
    def having(code: str) -> list[str]:
        return [name for name, finding in findings.items() if finding.code == code]

    baseline, better = quoted(contrast.baseline_name), having("improvement")
    if better:
        lead = f"{_names(better, 3)} {agreeing(len(better), 'is', 'are')} better than {baseline}."
    else:
        lead = f"No system is clearly better than {baseline}."
    sentences = [
        f"{_names(names, 4)} {agreeing(len(names), *phrases)}."
        for code, phrases in _OUTCOMES.items()
        if (names := having(code))
    ]
    key = contrast.headline[0]
    metric = contrast.baseline.metric(key)
    reach = max((contrast.detectable(name, key) for name in having("no-difference")), default=0)
    if reach > 0:
        sentences.append(
            f"This test set usually shows a change in {metric.label} of {metric.show(reach)} or more."
        )
    sentences.append("Each system is tested against the baseline only.")
    tone: Tone = "good" if better else "bad" if having("regression") else "neutral"
    return Callout(with_names(lead), with_names(" ".join(sentences)), tone)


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
            first = replace(first, lead=f"{quoted(first_name)}: {first.lead}", detail=first.detail + also)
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
                f"{arrow} {metric.show(abs(change.delta))}" if arrow else "",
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
