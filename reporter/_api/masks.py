"""Which rows a user's mask selects."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from reporter._core.arrays import Ints
from reporter._core.errors import InputError
from reporter._core.evaluation import Evaluation
from reporter._core.wording import counted, quoted

_REMEDY = "Build it from per_item(), as in result.select(result.per_item()['domain'] == 'news')."


def selected_rows(evaluation: Evaluation[Any], mask: Any) -> Ints:
    if isinstance(mask, Mapping):
        mask = pd.Series(mask)
    if isinstance(mask, pd.Series):
        mask = _by_id(evaluation, mask)
    elif evaluation.keyed_by_id and evaluation.has_ids:
        raise InputError(f"The mask must be keyed by {evaluation.unit} id: a dict or a Series. {_REMEDY}")
    flags = np.asarray(mask if hasattr(mask, "__array__") else list(mask))
    if flags.dtype == object and all(isinstance(flag, bool | np.bool_) for flag in flags.ravel()):
        flags = flags.astype(bool)
    if flags.shape != (len(evaluation),):
        raise InputError(
            f"The mask has {counted(flags.size, 'value')} for {counted(len(evaluation), evaluation.unit)}. "
            f"{_REMEDY}"
        )
    if flags.dtype != bool:
        raise InputError(f"The mask must hold only True and False. {_REMEDY}")
    if not flags.any():
        raise InputError(f"The mask selects no {evaluation.unit}. Select at least one.")
    return np.flatnonzero(flags)


def _by_id(evaluation: Evaluation[Any], mask: pd.Series) -> Any:
    ids = evaluation.ids
    if not mask.index.is_unique:
        raise InputError(f"The mask's index holds a duplicate id. {_REMEDY}")
    places = mask.index.get_indexer(ids)
    if (places < 0).any() and evaluation.keyed_by_id:
        places = mask.index.astype(str).get_indexer(ids.astype(str))
    if (places < 0).any():
        lacking = quoted(ids[int(np.argmax(places < 0))])
        by_position = "" if evaluation.keyed_by_id else " To go by position, pass mask.to_numpy()."
        raise InputError(f"The mask's index lacks the id {lacking}. {_REMEDY}{by_position}")
    return mask.take(places)
