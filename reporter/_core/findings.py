"""Findings, and the checks that produce them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeAlias, TypeVar

Severity: TypeAlias = Literal["warning", "info"]
Subject = TypeVar("Subject")

EVIDENCE_LIMIT = 20


@dataclass(frozen=True)
class Finding:
    """A fact about a result that is worth checking.

    `code` is stable, so programs can test it. `severity` is "warning" or "info". `message` is for people
    and its wording may change. `evidence` holds the numbers and ids behind it, as JSON values.
    """

    __module__ = "reporter"

    code: str
    severity: Severity
    message: str
    evidence: Mapping[str, Any]


@dataclass(frozen=True)
class Observation:
    """A finding with what a report needs to rank and illustrate it.

    It names ids and labels but never quotes item text, so that it is safe in a private report.
    """

    code: str
    severity: Severity
    lead: str  # one short sentence, shown in bold
    detail: str  # the numbers, the items and the next step
    evidence: Mapping[str, Any] = field(default_factory=dict)
    stake: float = 0.0  # how much of a 0–1 score it concerns; 1 when the scores cannot be trusted
    items: tuple[int, ...] = ()  # rows that show it, best illustration first, at most EVIDENCE_LIMIT

    @property
    def message(self) -> str:
        return f"{self.lead} {self.detail}".strip()


@dataclass(frozen=True)
class Check(Generic[Subject]):
    passed: str  # what is known when it finds nothing: "every judged query is in the run"
    run: Callable[[Subject], Observation | None]
