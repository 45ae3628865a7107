"""What a task gives to the engine, the reports and the saved format."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, TypeAlias

from reporter._core.evaluation import Evaluation
from reporter._core.findings import Check
from reporter._document.composer import Composer


class Task(ABC):
    evaluation: type[Evaluation[Any]]
    composer: type[Composer[Any]]

    @abstractmethod
    def checks(self, evaluation: Any) -> Sequence[Check[Any]]:
        """The checks that apply to this data and these settings."""


AnyTask: TypeAlias = Task
