"""A comparison's findings, sorted by where its report shows them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from reporter._core.comparison.contrast import Contrast
from reporter._core.comparison.verdicts import FEW_RUNS, verdicts
from reporter._core.findings import Observation
from reporter._core.weak_slices import WEAK_SLICE
from reporter._document import cells
from reporter._document.blocks import Block, Callout, Paragraph, Section
from reporter._document.comparison import opening
from reporter._document.explorer import Explorer, bound
from reporter._document.part import callout
from reporter._messages import Text, msg, msgn

_SERIOUS = 0.01  # a system's own finding reaches page one when this much score is at stake
_MOST_WARNINGS = 2
IN_FULL_REPORT = msg("The full report has them all.")


def with_cut_stated(shown: Sequence[Callout], total: int, rest: Text = "") -> list[Block]:
    """Some of `total` findings and, if any are left out, a line that says so."""
    cut = cells.cut(len(shown), msgn("{count} finding", "{count} findings", total), rest)
    return [*shown, Paragraph(cut, muted=True)] if cut else [*shown]


class Findings:
    def __init__(self, contrast: Contrast, explorers: Mapping[str, Explorer]) -> None:
        self._explorers = explorers
        found = verdicts(contrast)
        self.by_system = {
            name: next(each for each in found if each.evidence.get("system") == name)
            for name in contrast.ranked
        }
        verdict = (
            opening.verdict_on_one(*self.by_system.values())
            if len(self.by_system) == 1
            else opening.verdict_on_several(contrast, self.by_system)
        )
        self.verdict = replace(verdict, prominent=True)
        cautions = [each for each in found if each.code in (FEW_RUNS.name, WEAK_SLICE.name)]
        others = sorted([*cautions, *opening.own_findings(contrast)], key=lambda each: -each.stake)
        serious = [each for each in others if each.severity == "warning" and each.stake >= _SERIOUS]
        self.warnings = [*map(self._callout, serious[:_MOST_WARNINGS])]
        self.further = [self._callout(each) for each in others if each not in serious[:_MOST_WARNINGS]]

    def further_section(self, limit: int | None) -> list[Section]:
        blocks = with_cut_stated(self.further[:limit], len(self.further), IN_FULL_REPORT)
        return [Section(msg("Further findings"), tuple(blocks))] if blocks else []

    def _callout(self, finding: Observation) -> Callout:
        first = next(iter(self._explorers.values()))
        return bound(callout(finding), self._explorers.get(finding.evidence.get("system", ""), first))
