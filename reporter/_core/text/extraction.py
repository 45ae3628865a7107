"""Taking the answer out of a free-text output: its last number, the label it names, or a pattern's group."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import regex

from reporter._core.arrays import Bools, to_numpy
from reporter._core.errors import InputError
from reporter._core.text.numbers import last_number
from reporter._core.text.scripts import UNSPACED

NUMBER = "number"
LABEL = "label"

_Finder: TypeAlias = Callable[[str], set[str]]  # the answers that an output gives

_SECONDS_PER_OUTPUT = 5
_WORD_CHARACTER = rf"[\w--{UNSPACED}--_]"
_GAPS = re.compile(r"(?<=[^\W_])[\s_-]+(?=[^\W_])")


@dataclass(frozen=True)
class Extracted:
    answers: pa.Array  # null where the output is null, or yields nothing or several labels
    several: Bools


def check_extract(extract: object) -> None:
    if extract is None or extract in (NUMBER, LABEL):
        return
    if not isinstance(extract, str) or not extract.strip() or extract.isalpha():
        raise InputError(
            f"extract (--extract) is {extract!r}. Give number, label, or a regular expression as a string, "
            "such as 'answer is (\\w+)'."
        )
    try:
        regex.compile(extract)
    except regex.error as problem:
        raise InputError(
            f"extract (--extract) is not a regular expression: {problem}. Mend it, or give number or label."
        ) from None


def extracted(outputs: pa.Array, extract: str, labels: Mapping[str, str] | None = None) -> Extracted:
    """`labels` maps each name to look for to the answer that it stands for."""
    if extract == LABEL:
        find = label_finder(labels or {})
    else:
        find = _find_number if extract == NUMBER else _group_finder(extract)
    distinct = outputs.dictionary_encode()
    found = [find(text) for text in distinct.dictionary.to_pylist()]
    answers = pa.array([min(each) if len(each) == 1 else None for each in found], pa.large_string())
    several = pa.array([len(each) > 1 for each in found], pa.bool_()).take(distinct.indices)
    return Extracted(answers.take(distinct.indices), to_numpy(several.fill_null(False)).astype(np.bool_))


def label_finder(labels: Mapping[str, str]) -> _Finder:
    """Of names that overlap, the longer counts: "not entailment" does not also name "entailment"."""
    by_spelling: dict[str, set[str]] = {}
    for name, label in labels.items():
        by_spelling.setdefault(folded_name(name), set()).add(label)
    names = sorted(filter(None, by_spelling), key=len, reverse=True)
    pattern = regex.compile("|".join(map(_as_whole_word, names)) or "(?!)", regex.VERSION1)

    def find(text: str) -> set[str]:
        found: set[str] = set()
        for name in pattern.findall(text):
            found |= {labels[name]} if name in labels else by_spelling.get(folded_name(name), set())
        return found

    return find


def folded_name(name: str) -> str:
    """One spelling for "Late delivery" and "late_delivery". A lone letter keeps its case: "a" is a word."""
    name = name.strip()
    return name if len(name) == 1 else _GAPS.sub(" ", name.casefold())


def _as_whole_word(name: str) -> str:
    words = r"[\s_-]+".join(map(regex.escape, name.split(" ")))
    before, after = (regex.match(_WORD_CHARACTER, name[end], regex.VERSION1) for end in (0, -1))
    return "".join(
        [
            rf"(?<!{_WORD_CHARACTER}_?)" if before else "",
            r"(?<!\d[.,])" if name[0].isdecimal() else "",
            words if len(name) == 1 else f"(?i:{words})",
            r"(?![.,]\d)" if name[-1].isdecimal() else "",
            rf"(?!_?{_WORD_CHARACTER})" if after else "",
        ]
    )


def _find_number(text: str) -> set[str]:
    number = last_number(text)
    return set() if number is None else {number}


def _group_finder(extract: str) -> _Finder:
    pattern = regex.compile(extract)

    def find(text: str) -> set[str]:
        try:
            matches = list(pattern.finditer(text, timeout=_SECONDS_PER_OUTPUT))
        except TimeoutError:
            raise InputError(
                f"extract (--extract) took over {_SECONDS_PER_OUTPUT} seconds on one output. Simplify the "
                "regular expression: look for a repeat inside a repeat."
            ) from None
        # (.*) also matches the empty string at the end of a text, which is no answer.
        for match in reversed(matches):
            if match[0]:
                groups = match.groups() or (match[0],)
                return {next(filter(None, groups), "").strip()} - {""}
        return set()

    return find
