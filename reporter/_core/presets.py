"""A preset names the scores that lead the report for a job, and why. It never changes a number."""

from dataclasses import dataclass

from reporter._messages import Message


@dataclass(frozen=True)
class Preset:
    headline: tuple[str, ...]
    reason: Message
