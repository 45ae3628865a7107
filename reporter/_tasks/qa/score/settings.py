"""The choice of rules, settled from the answers."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from reporter._core.arrays import Bools, owners, unnested
from reporter._core.errors import InputError
from reporter._core.text.batches import count_letters
from reporter._core.text.options import checked_choice
from reporter._core.text.scripts import Letters
from reporter._core.text.strings import is_blank
from reporter._core.wording import counted
from reporter._tasks.qa.score.rules import RULES


@dataclass(frozen=True)
class QASettings:
    rules: str
    unanswerable: bool  # the whole test set has such questions, so every slice has their score keys


@dataclass(frozen=True)
class QAProfile:
    """What the automatic choice needs to know of the truth. The profiles of partitions add up."""

    letters: Letters
    unanswerable: int

    def __add__(self, other: Self) -> Self:
        return type(self)(self.letters + other.letters, self.unanswerable + other.unanswerable)


def answerable(answers: pa.Array) -> Bools:
    texts, counts = unnested(answers)
    return np.bincount(owners(counts)[~is_blank(texts)], minlength=len(counts)) > 0


def profile(answers: pa.Array) -> QAProfile:
    return QAProfile(count_letters(answers.flatten()), int((~answerable(answers)).sum()))


def resolve(rules: str, truth: QAProfile) -> QASettings:
    if checked_choice("rules", rules, ("auto", *RULES)) == "auto":
        rules = "mlqa-zh" if truth.letters.han[0] > 0.3 else "squad-v2" if truth.unanswerable else "squad-v1"
    if rules == "squad-v1" and truth.unanswerable:
        raise InputError(
            f"{counted(truth.unanswerable, 'question')} {'has' if truth.unanswerable == 1 else 'have'} no "
            "answer, which the squad-v1 rules cannot score. Set rules (--rules) to squad-v2."
        )
    return QASettings(rules, truth.unanswerable > 0)
