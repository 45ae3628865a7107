"""The classes and rows that a finding points to."""

import numpy as np

from reporter._core.arrays import Bools, Ints
from reporter._core.classes.evaluation import ByClass
from reporter._core.findings import EVIDENCE_LIMIT
from reporter._messages import Text, listed, msgn, quoted


def class_names(evaluation: ByClass, codes: Ints) -> Text:
    return listed([quoted(evaluation.names[code]) for code in codes[:3]], total=len(codes))


def evidence_labels(evaluation: ByClass, codes: Ints) -> list[object]:
    return [evaluation.names[code] for code in codes[:EVIDENCE_LIMIT]]


def first_rows(rows: Ints) -> tuple[int, ...]:
    return tuple(rows.tolist())


def largest_first(mask: Bools, sizes: Ints) -> Ints:
    places = np.flatnonzero(mask)
    return places[np.argsort(-sizes[places], kind="stable")]


def times(count: int) -> Text:
    # Translators: how often a class is predicted or occurs.
    return msgn("{count} time", "{count} times", count)
