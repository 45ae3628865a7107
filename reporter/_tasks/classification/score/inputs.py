"""What the readers hand to classification."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from reporter._core.arrays import Floats, Ints
from reporter._core.context import Annotations

Label: TypeAlias = str | int | float | bool


@dataclass(frozen=True)
class LabelColumn:
    """Labels as the user spelled them, factorized. None is missing or empty."""

    values: tuple[Label, ...]  # for an indicator matrix: every column, in order, by header or number
    codes: Ints  # indexes into `values`
    lengths: Ints | None = None  # multi-label: how many of the codes belong to each item
    untyped: bool = False  # read from text, where "10" may be meant as a number
    from_matrix: bool = False

    def __len__(self) -> int:
        return len(self.codes if self.lengths is None else self.lengths)


@dataclass(frozen=True)
class ClassificationInput:
    """Columns of equal, non-zero length."""

    truth: LabelColumn
    prediction: LabelColumn | None = None
    scores: Floats | None = None  # finite; a vector for the positive class, or a column per class
    score_headers: tuple[Label, ...] | None = None
    annotations: Annotations = field(default_factory=Annotations)


@dataclass(frozen=True)
class ClassificationOptions:
    """Labels here may be spelled as strings, as on a command line: "1" finds the class 1."""

    labels: Sequence[Label] | None = None
    label_names: Mapping[Label, str] | Sequence[str] | None = None
    pos_label: Label | None = None
    threshold: float = 0.5
    ignore: Sequence[Label] = ()
