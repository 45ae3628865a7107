"""The candidate patterns. They are fixed from the input alone, so that the test on them is fair.

They are words, Chinese characters and pairs of them, pairs of the commonest words, numbers, negations and
slices.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from reporter._core.arrays import Bools, Ints, owners, to_numpy
from reporter._core.slices import Slicing
from reporter._core.text.scripts import UNSPACED
from reporter._core.text.tokenizers import rouge_tokens
from reporter._messages import Text, msg, quoted, shortened

FEWEST_ITEMS = 20
_PAIRED_TERMS = 20

# Both RE2 and the regex module read these.
_EDGE = r"[^\pL\pM\pN]|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_WORD = f"(?i)(?:^|{_EDGE})(?P<term>%s)(?:$|{_EDGE})"
_NUMBER = r"(?P<term>\p{Nd}+)"
_NEGATION = (
    r"(?i)(?:(?:^|\PL)(?P<term>not?|never|nor|none|nothing|nobody|neither|without|cannot|\pL+n['’]t)(?:$|\PL)"
    "|(?P<character>[不没沒无無未非]))"
)
# A pair of these names no cause.
_FUNCTION_WORDS = frozenset(
    """a about all am an and are as at be been but by can d did do does for from had has have he her him his
    i if in is it its just ll m me my of on or our re s she so t that the their them there they this to us ve
    was we were will with would you your 的 了 是 在 我 你 他 她 它 们 这 那 就 也 都 和 与 有 个 一 很 还
    您 吧 啊 呢 吗 着 到 得 地""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Trait:
    """What an item has or lacks: all of some regular expressions in its text, or a slice's value."""

    key: str  # in tables: the word itself, or a description
    name: Text
    expressions: tuple[str, ...] = ()
    slice: tuple[Slicing, int] | None = None

    def holders(self, texts: pa.Array) -> Bools:
        if self.slice:
            return np.asarray(self.slice[0].codes == self.slice[1])
        found = [
            to_numpy(pc.match_substring_regex(texts, each).fill_null(False)) for each in self.expressions
        ]
        return np.asarray(np.logical_and.reduce(found))

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where the text first shows each expression."""
        matches = filter(None, (regex.search(each, text) for each in self.expressions))
        return sorted(match.span(match.lastindex or 0) for match in matches)


def candidates(texts: pa.Array, rows: Ints, slicings: Iterable[Slicing]) -> tuple[list[Trait], Any]:
    """The traits that enough of these rows have, and a sparse matrix of which rows have each."""
    from scipy import sparse

    texts = texts.take(rows)
    terms, holding = _terms(texts)
    masks = [
        *((trait, trait.holders(texts)) for trait in _KINDS),
        *_slices(slicings, rows),
        *_pairs(terms, holding),
    ]
    traits = [*terms, *(trait for trait, _ in masks)]
    matrix = sparse.vstack([holding, *(sparse.csr_array(mask[None]) for _, mask in masks)], "csr", np.float32)
    counts = np.diff(matrix.indptr)
    kept = np.flatnonzero((counts >= FEWEST_ITEMS) & (counts <= len(rows) - FEWEST_ITEMS))
    return [traits[place] for place in kept], matrix[kept]


_KINDS = (
    # Translators: this and the next describe the items of a pattern.
    Trait("(a number)", msg("has a number"), (_NUMBER,)),
    Trait("(a negation)", msg("has a negation"), (_NEGATION,)),
)


def _terms(texts: pa.Array) -> tuple[list[Trait], Any]:
    """Words and, in scripts without spaces, single characters and neighbouring pairs."""
    from scipy import sparse

    tokens = rouge_tokens(texts.fill_null(""), "unicode", stem=False)
    words, items = tokens.vocabulary.to_list(), owners(tokens.lengths)
    unspaced = np.array([bool(regex.match(f"(?V1){UNSPACED}", word)) for word in words], dtype=bool)
    alone = unspaced[tokens.ids]
    touching = np.flatnonzero(alone[:-1] & alone[1:] & (tokens.ends[:-1] == tokens.starts[1:]))
    pairs, numbers = np.unique(
        tokens.ids[touching].astype(np.int64) * len(words) + tokens.ids[touching + 1], return_inverse=True
    )
    entries = np.concatenate([tokens.ids, len(words) + numbers]), np.concatenate([items, items[touching]])
    holding = sparse.csr_array(
        (np.ones(len(entries[0]), bool), entries), (len(words) + len(pairs), len(texts))
    )
    common = np.flatnonzero(np.diff(holding.indptr) >= FEWEST_ITEMS)
    traits = {}
    for place in common.tolist():
        parts = [place] if place < len(words) else divmod(int(pairs[place - len(words)]), len(words))
        term = "".join(words[part] for part in parts)
        expression = f"(?P<term>{term})" if unspaced[parts[0]] else _WORD % term
        if len(parts) == 1 or not _FUNCTION_WORDS.issuperset(term):
            traits[place] = Trait(term, quoted(term), (expression,))
    return list(traits.values()), holding[list(traits)]


def _slices(slicings: Iterable[Slicing], rows: Ints) -> Iterator[tuple[Trait, Bools]]:
    for slicing in slicings:
        for code, label in enumerate(slicing.labels):
            name = msg(
                "{column} is {value}", column=shortened(slicing.title, 48), value=quoted(slicing.name(code))
            )
            yield (
                Trait(f"{slicing.column} = {label}", name, slice=(slicing, code)),
                slicing.codes[rows] == code,
            )


def _pairs(terms: Sequence[Trait], holding: Any) -> Iterator[tuple[Trait, Bools]]:
    commonest = np.argsort(-np.diff(holding.indptr), kind="stable")[:_PAIRED_TERMS]
    masks = zip((terms[place] for place in commonest), holding[commonest].toarray(), strict=True)
    for (first, in_first), (second, in_second) in combinations(masks, 2):
        if not _FUNCTION_WORDS.issuperset((first.key, second.key)):
            # Translators: two words that both occur in an item.
            name = msg("{word} with {other}", word=first.name, other=second.name)
            expressions = first.expressions + second.expressions
            yield Trait(f"{first.key} + {second.key}", name, expressions), in_first & in_second
