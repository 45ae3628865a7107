"""Row hashes, to tell whether two results share a truth after its text is gone."""

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from reporter._core.arrays import offsets_of, places, to_numpy, unnested


def row_digests(column: pa.Array | pa.ChunkedArray) -> NDArray[np.uint64]:
    """One stable 64-bit hash per row of a flat or list column."""
    if not pa.types.is_nested(column.type):
        return np.asarray(pd.util.hash_array(to_numpy(column), categorize=False))
    values, lengths = unnested(column)
    placed = pd.util.hash_array(row_digests(values) + places(lengths).astype(np.uint64))
    running = np.concatenate([np.zeros(1, np.uint64), np.cumsum(placed, dtype=np.uint64)])
    return np.diff(running[offsets_of(lengths)])
