"""The entities of one side, as arrays and as a column of the result's table."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import pyarrow as pa

from reporter._core.arrays import Bools, Ints, list_column, owners, to_numpy, unnested

_STORED = 4  # numbers per entity: all but its row


@dataclass(frozen=True)
class Entities:
    """In order of sentence and start."""

    rows: Ints
    starts: Ints
    ends: Ints  # exclusive
    codes: Ints  # of the type
    schemes: Ints  # a bit for each tag scheme under which the entity is well-formed

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: Ints | Bools | slice) -> Self:
        return type(self)(*(getattr(self, each.name)[chosen] for each in fields(self)))

    def bounds(self) -> tuple[Ints, Ints]:
        """Starts and ends on one scale, on which no two sentences touch."""
        origins = self.rows.astype(np.int64) << 32
        return origins + self.starts, origins + self.ends

    def in_row(self, row: int) -> slice:
        return slice(*np.searchsorted(self.rows, [row, row + 1]))

    def column(self, sentences: int) -> pa.Array:
        values = np.column_stack([self.starts, self.ends, self.codes, self.schemes]).astype(np.int32)
        return list_column(values.ravel(), _STORED * np.bincount(self.rows, minlength=sentences))

    @classmethod
    def stored_in(cls, column: pa.ChunkedArray) -> Self:
        values, lengths = unnested(column)
        return cls(owners(lengths // _STORED), *to_numpy(values).reshape(-1, _STORED).T.copy())
