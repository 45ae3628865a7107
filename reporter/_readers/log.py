"""What was read for one result, and what the readers had to decide."""

from dataclasses import dataclass, field
from typing import Any

from reporter._core.context import Context, Source
from reporter._core.findings import Observation, Severity


@dataclass
class Log:
    sources: list[Source] = field(default_factory=list)
    notes: list[Observation] = field(default_factory=list)

    def note(self, observation: Observation) -> None:
        if observation not in self.notes:
            self.notes.append(observation)

    def assume(self, lead: str, detail: str = "", severity: Severity = "info", **evidence: Any) -> None:
        """Record a decision. Neither sentence may quote item text."""
        stake = 0.5 if severity == "warning" else 0.0
        self.note(Observation("input-assumption", severity, lead, detail, evidence, stake))

    def context(self, name: str | None, preset: str | None) -> Context:
        return Context("" if name is None else str(name), preset, tuple(self.sources), tuple(self.notes))
