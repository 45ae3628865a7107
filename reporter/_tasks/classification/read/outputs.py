"""Predictions that are free text, for `extract`."""

from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

from reporter._core.errors import InputError
from reporter._core.text.extraction import LABEL, Extracted, extracted
from reporter._readers import limits
from reporter._readers.cells.segments import segments
from reporter._readers.column import Column


@dataclass(frozen=True)
class Outputs:
    column: Column
    extract: str

    @cached_property
    def texts(self) -> pa.Array:
        return segments(self.column).fill_null("")

    @cached_property
    def found(self) -> Extracted | None:
        """None for labels, which cannot be looked for until the whole set's classes are known."""
        return None if self.extract == LABEL else extracted(self.texts, self.extract)

    def distinct_answers(self) -> frozenset[str]:
        answers = self.found.answers.drop_null().unique() if self.found else ()
        if len(answers) > limits.MAX_CLASSES:
            raise InputError(
                f"extract (--extract) finds {len(answers):,} different answers in {self.column.name}, and "
                f"the limit is {limits.MAX_CLASSES:,} classes. Use evaluate_qa (reporter qa) instead."
            )
        return frozenset(answer.as_py() for answer in answers)
