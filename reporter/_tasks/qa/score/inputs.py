"""What the readers hand to question answering."""

from dataclasses import dataclass, field

import pyarrow as pa

from reporter._core.context import Annotations


@dataclass(frozen=True)
class QAInput:
    """Columns of equal, non-zero length. The question is `annotations.texts`."""

    answers: pa.Array  # large_list<large_string> without nulls; an empty list is unanswerable
    predictions: pa.Array  # large_string; null where the system gave none, "" where it abstained
    annotations: Annotations = field(default_factory=Annotations)
