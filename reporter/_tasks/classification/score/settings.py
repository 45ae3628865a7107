"""A classification result's resolved settings."""

from dataclasses import dataclass

from reporter._tasks.classification.score.inputs import Label

# The task's columns.
TRUTH = "truth"
PREDICTION = "prediction"
SCORES = "scores"

NO_CLASS = (
    "(unparsed)"  # with `extract`, the label of an output that yields none. No score counts it as a class
)


@dataclass(frozen=True)
class ClassificationSettings:
    classes: tuple[Label, ...]  # what the table's codes index; some may not occur
    multilabel: bool = False
    labels: tuple[Label, ...] | None = None  # the classes to average, if the user chose them
    declared: tuple[Label, ...] = ()  # columns of an indicator matrix, which count even when empty
    names: tuple[tuple[Label, str], ...] = ()
    positive: Label | None = None
    positive_given: bool = False
    ignored: tuple[Label, ...] = ()
    scored: tuple[Label, ...] = ()  # the class of each column of scores
    probabilities: bool = False
    threshold: float | None = None  # set when it made the predictions
    numerals_as_numbers: bool = False
    compared_labels: int | None = None  # in a multi-label comparison, how many all systems have between them
    extract: str | None = None
