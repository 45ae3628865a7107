"""What was read for one result, and what the readers had to decide."""

import hashlib
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from reporter._core.context import Context, Source
from reporter._core.findings import Observation, Severity


@dataclass
class Log:
    _sources: list[tuple[str, str, Future[str]]] = field(default_factory=list)
    notes: list[Observation] = field(default_factory=list)

    def source(self, role: str, name: str, data: bytes) -> None:
        """The hash is worked out on another thread while the file is parsed."""
        pool = ThreadPoolExecutor(1)
        self._sources.append((role, name, pool.submit(lambda: hashlib.sha256(data).hexdigest())))
        pool.shutdown(wait=False)

    def note(self, observation: Observation) -> None:
        if observation not in self.notes:
            self.notes.append(observation)

    def assume(self, lead: str, detail: str = "", severity: Severity = "info", **evidence: Any) -> None:
        """Record a decision. Neither sentence may quote item text."""
        stake = 0.5 if severity == "warning" else 0.0
        self.note(Observation("input-assumption", severity, lead, detail, evidence, stake))

    def context(self, name: str | None, preset: str | None) -> Context:
        sources = tuple(Source(role, file, digest.result()) for role, file, digest in self._sources)
        return Context("" if name is None else str(name), preset, sources, tuple(self.notes))
