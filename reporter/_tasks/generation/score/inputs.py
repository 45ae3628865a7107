"""What the readers hand to text generation."""

from dataclasses import dataclass, field

import pyarrow as pa

from reporter._core.context import Annotations


@dataclass(frozen=True)
class GenerationInput:
    """Columns of equal, non-zero length."""

    references: pa.Array  # large_list<large_string>; a null or blank one counts as absent beside another
    predictions: pa.Array  # large_string without nulls; a blank one is scored
    annotations: Annotations = field(default_factory=Annotations)
