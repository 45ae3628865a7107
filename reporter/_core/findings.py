"""Findings, and the checks that produce them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeAlias, TypeVar

from reporter._messages import Text, english, sentences

if TYPE_CHECKING:  # `import reporter` loads this module, and must not wait for numpy
    from reporter._core.arrays import Ints

Severity: TypeAlias = Literal["warning", "info"]
Subject = TypeVar("Subject")

EVIDENCE_LIMIT = 20
COMPARED = "compared"  # in the evidence of a comparison's note: the number of shared items, by score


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
    lead: Text  # one short sentence, shown in bold
    detail: Text  # the numbers, the items and the next step
    evidence: Mapping[str, Any] = field(default_factory=dict)
    stake: float = 0.0  # how much of a 0–1 score it concerns; 1 when the scores cannot be trusted
    items: tuple[int, ...] = ()  # rows that show it, best illustration first
    of_all_rows: bool = False  # true of the whole input only if it is true of every partition
    error_if_partial: str = ""  # with `of_all_rows`: raised when only some partitions have the note

    @property
    def message(self) -> str:
        return english(sentences(self.lead, self.detail))


@dataclass(frozen=True)
class Found:
    """What a check saw: an `Observation` but for the code, which the check declares."""

    lead: Text
    detail: Text = ""
    evidence: Mapping[str, Any] = field(default_factory=dict)
    stake: float = 0.0
    items: "Ints | None" = None
    severity: Severity | None = None  # where this case differs from the declared one


@dataclass(frozen=True)
class Code:
    """A kind of finding. Each is declared at the top level of a module, where tests and docs find it."""

    name: str
    severity: Severity

    def observed(self, found: Found) -> Observation:
        severity = found.severity or self.severity
        items = () if found.items is None else tuple(found.items.tolist())
        return Observation(self.name, severity, found.lead, found.detail, found.evidence, found.stake, items)


INPUT_ASSUMPTION = Code("input-assumption", "info")


@dataclass(frozen=True)
class Check(Generic[Subject]):
    code: Code
    passed: Text  # what is known when neither it nor another check with these words finds anything
    find: Callable[[Subject], Found | None]

    def run(self, subject: Subject) -> Observation | None:
        found = self.find(subject)
        return None if found is None else self.code.observed(found)


def check(
    code: str, severity: Severity, passed: Text
) -> Callable[[Callable[[Subject], Found | None]], Check[Subject]]:
    """Declare a function as the check behind a code."""
    return lambda find: Check(Code(code, severity), passed, find)


# The checks that apply to an evaluation's data and settings.
Checks: TypeAlias = Callable[[Any], Sequence[Check[Any]]]
