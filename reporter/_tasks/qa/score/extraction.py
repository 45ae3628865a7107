"""The texts that `extract` leaves to be compared."""

from dataclasses import replace
from functools import partial

import pyarrow as pa

from reporter._core.arrays import list_column, unnested
from reporter._core.text.extraction import LABEL, NUMBER, folded_name
from reporter._core.text.numbers import last_number
from reporter._core.text.strings import mapped
from reporter._tasks.qa.score.rules import Rules


def comparable(answers: pa.Array, rules: Rules, extract: str | None) -> tuple[pa.Array, Rules]:
    """Numbers and labels are compared whole: normalization would drop a sign, or the option A."""
    if extract is None or extract not in (NUMBER, LABEL):
        return answers, rules
    texts, counts = unnested(answers)
    texts = mapped(texts, partial(compared_whole, extract=extract))
    return list_column(texts, counts), replace(rules, normalize=_as_one_token, segment=None)


def compared_whole(text: str, extract: str) -> str:
    return folded_name(text) if extract == LABEL else last_number(text) or text


def _as_one_token(text: str) -> str:
    return "_".join(text.split())
