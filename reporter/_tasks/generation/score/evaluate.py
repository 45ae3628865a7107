"""Score generated text against its references."""

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from reporter._core.arrays import contiguous, list_column, offsets_of, owners, to_numpy, unnested
from reporter._core.text.batches import score_batches
from reporter._core.text.strings import is_blank
from reporter._tasks.generation.score.evaluation import PREDICTION, REFERENCES, GenerationEvaluation
from reporter._tasks.generation.score.faults import OUTPUT_DIGEST, output_digests, repair_columns
from reporter._tasks.generation.score.inputs import GenerationInput
from reporter._tasks.generation.score.segments import segment_columns
from reporter._tasks.generation.score.settings import GenerationSettings


def score(data: GenerationInput, settings: GenerationSettings) -> GenerationEvaluation:
    """Score a test set, or one partition of it, with settings that are already resolved."""
    scored = _scored(data.references, data.predictions, settings)
    references = contiguous(scored.items[REFERENCES])
    faults = repair_columns(
        references, data.predictions, lambda own, outputs: _scored(own, outputs, settings).item_statistics()
    )
    digests = {OUTPUT_DIGEST: output_digests(references, data.predictions)}
    return scored.with_columns({**digests, **faults}).annotated(data.annotations)


def _scored(
    references: pa.Array, predictions: pa.Array, settings: GenerationSettings
) -> GenerationEvaluation:
    columns = _reference_columns(references) | {PREDICTION: predictions}
    columns |= score_batches(partial(segment_columns, settings=settings), columns[REFERENCES], predictions)
    return GenerationEvaluation(settings, pa.table(columns))


def _reference_columns(references: pa.Array) -> dict[str, Any]:
    """Leave out blank references. A segment that has no other keeps one empty one."""
    texts, counts = unnested(references)
    blank, item = is_blank(texts), owners(counts)
    kept = np.bincount(item[~blank], minlength=len(counts))
    had_blank = np.bincount(item[blank & to_numpy(texts.is_valid())], minlength=len(counts)) > 0
    if blank.any() or not kept.all():
        rows = np.insert(np.flatnonzero(~blank), offsets_of(kept)[:-1][kept == 0], -1)
        texts = texts.take(pa.array(rows, mask=rows < 0)).fill_null("")
    return {
        REFERENCES: list_column(texts, np.maximum(kept, 1)),
        "no_reference": kept == 0,
        "blank_left_out": had_blank & (kept > 0),
    }
