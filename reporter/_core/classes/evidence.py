"""The classes that a finding points to."""

from reporter._core.arrays import Ints
from reporter._core.classes.evaluation import ByClass
from reporter._core.findings import EVIDENCE_LIMIT
from reporter._messages import Text, listed, msgn, quoted


def class_names(evaluation: ByClass, codes: Ints) -> Text:
    return listed([quoted(evaluation.names[code]) for code in codes[:3]], total=len(codes))


def evidence_labels(evaluation: ByClass, codes: Ints) -> list[object]:
    return [evaluation.names[code] for code in codes[:EVIDENCE_LIMIT]]


def times(count: int) -> Text:
    # Translators: how often a class is predicted or occurs.
    return msgn("{count} time", "{count} times", count)
