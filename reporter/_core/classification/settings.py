"""A classification result's resolved settings."""

from dataclasses import dataclass

from reporter._core.classification.inputs import Label


@dataclass(frozen=True)
class ClassificationSettings:
    classes: tuple[Label, ...]  # what the table's codes index; some may not occur
    multilabel: bool = False
    labels: tuple[Label, ...] | None = None  # the classes to average, if the user chose them
    declared: tuple[Label, ...] = ()  # columns of an indicator matrix, which count even when empty
    names: tuple[tuple[Label, str], ...] = ()
    positive: Label | None = None
    ignored: tuple[Label, ...] = ()
    scored: tuple[Label, ...] = ()  # the class of each column of scores
    probabilities: bool = False
    threshold: float | None = None  # set when it made the predictions
    numerals_as_numbers: bool = False
