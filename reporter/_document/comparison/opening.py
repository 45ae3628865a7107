"""A comparison's verdict, and the findings of its systems."""

from collections.abc import Mapping
from dataclasses import replace

from reporter._core.comparison.contrast import Contrast
from reporter._core.comparison.systems import kind_of, system_findings
from reporter._core.comparison.verdicts import IMPROVEMENT, METRICS_DISAGREE, NO_DIFFERENCE, REGRESSION
from reporter._core.comparison.wording import NO_RETRAINING, SEEDS_AND_ITEMS, movement, sensitivity
from reporter._core.findings import Observation
from reporter._document.blocks import Callout
from reporter._document.part import callout
from reporter._messages import Text, english, msg, msgn, quoted, sentences


def verdict_on_one(finding: Observation) -> Callout:
    shown = callout(finding)
    return replace(shown, tone="neutral") if finding.code == NO_DIFFERENCE.name else shown


def verdict_on_several(contrast: Contrast, findings: Mapping[str, Observation]) -> Callout:
    """`findings` has each system's verdict, the best system's first."""
    better, worse, mixed, unclear = (
        [name for name, finding in findings.items() if finding.code == code.name]
        for code in (IMPROVEMENT, REGRESSION, METRICS_DISAGREE, NO_DIFFERENCE)
    )
    baseline = quoted(contrast.baseline_name)
    details: list[Text] = []
    if len(better) == 1:
        lead = findings[better[0]].lead
    elif better:
        lead = msg(
            "{count} of {total} systems are better than {baseline}.",
            count=len(better),
            total=len(findings),
            baseline=baseline,
        )
        details.append(msg("Of these, {system} scores highest.", system=quoted(better[0])))
    else:
        lead = msg("No system is clearly better than {baseline}.", baseline=baseline)
    if better:
        details.append(movement(contrast, better[0], contrast.keys_with(better[0], 1)[0]))
    if worse:
        named = (
            msg("{system} is worse.")
            if len(worse) == 1
            else msg("{count} systems are worse, and {system} comes last.", count=len(worse))
        )
        details.append(named.given(system=quoted(worse[-1])))
    if worse and not better:
        details.append(movement(contrast, worse[-1], contrast.keys_with(worse[-1], -1)[0]))
    if mixed:
        details.append(
            msgn(
                "{count} system is better on some scores and worse on others.",
                "{count} systems are better on some scores and worse on others.",
                len(mixed),
            )
        )
    if len(unclear) == len(findings):
        best, key = unclear[0], contrast.primary[0]
        details += [
            msg("The best of the others is {system}.", system=quoted(best)),
            movement(contrast, best, key),
            sensitivity(contrast, best, key),
        ]
    elif unclear:
        details.append(
            msgn(
                "{count} system shows no clear difference.",
                "{count} systems show no clear difference.",
                len(unclear),
            )
        )
    return Callout(lead, sentences(*details, _allowance(contrast)), "good" if better else "neutral")


def _allowance(contrast: Contrast) -> Text:
    if not contrast.has_runs:
        return NO_RETRAINING
    if all(len(runs) > 1 for runs in contrast.runs.values()):
        return SEEDS_AND_ITEMS
    if len(contrast.runs[contrast.baseline_name]) > 1:
        return msg("Systems with one run are assumed to vary between seeds as much as the baseline.")
    return msg(
        "The baseline has one run, and is assumed to vary as much as the system that it is set against. "
        "Where that too has one run, the effect of retraining was not measured."
    )


def own_findings(contrast: Contrast) -> list[Observation]:
    """One finding of each kind from the systems' own reports, from the best challenger that has it."""
    order = [*contrast.ranked, contrast.baseline_name]
    kinds: dict[str, dict[str, Observation]] = {}
    for name in order:
        for each in system_findings(contrast, name):
            kinds.setdefault(kind_of(each), {}).setdefault(name, each)
    found = [_once(holders, len(order)) for holders in kinds.values()]
    return sorted(found, key=lambda each: -each.stake)


def _once(holders: Mapping[str, Observation], systems: int) -> Observation:
    (name, first), *rest = holders.items()
    alike = [other for other, each in rest if english(each.lead) == english(first.lead)]
    lead: Text = msg("{system}: {finding}", system=quoted(name), finding=first.lead)
    detail = first.detail
    note: Text = ""
    if len(holders) == systems and all(each.message == first.message for _, each in rest):
        lead = first.lead
    elif len(alike) + 1 == systems:
        lead = (msg("Both systems: {finding}") if systems == 2 else msg("All systems: {finding}")).given(
            finding=first.lead
        )
        detail = msg("For {system}: {finding}", system=quoted(name), finding=detail) if detail else ""
    elif len(rest) == 1:
        note = msg("{system} has a finding of the same kind.", system=quoted(rest[0][0]))
    elif rest:
        note = msg("{count} other systems have a finding of the same kind.", count=len(rest))
    return replace(
        first,
        lead=lead,
        detail=sentences(detail, note),
        stake=max(each.stake for each in holders.values()),
        evidence={**first.evidence, "system": name},
    )
