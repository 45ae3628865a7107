"""What a task calls one item of its test set."""

from dataclasses import dataclass
from typing import SupportsIndex

from reporter._messages import Message, Text


@dataclass(frozen=True)
class Unit:
    one: Message  # "query"
    many: Message  # "queries"
    counting: Message  # "{count} query", "{count} queries"
    naming: Message  # "query {names}", "queries {names}"

    def counted(self, count: SupportsIndex) -> Message:
        return self.counting.given(count=count)

    def named(self, names: Text, count: SupportsIndex = 1) -> Message:
        return self.naming.given(count=count, names=names)

    def __str__(self) -> str:
        return str(self.one)
