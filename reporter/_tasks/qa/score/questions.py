"""The kind of a question, from its first question word in English or Chinese."""

import pyarrow as pa
import pyarrow.compute as pc

from reporter._messages import msg

# Longer phrases come before the words that they begin with.
_PHRASES = {
    "how many": ("how many", "how much", "多少", "几"),
    "why": ("why", "为什么", "为何"),
    "when": ("when", "什么时候", "何时", "哪一年", "哪年"),
    "where": ("where", "什么地方", "哪里", "哪儿", "何处", "何地"),
    "who": ("who", "whom", "whose", "谁"),
    "how": ("how", "怎么", "怎样", "如何"),
    "which": ("which", "哪"),
    "what": ("what", "什么"),
}
KINDS = (*_PHRASES, "other")
# Translators: the word that a question asks with.
_WORDS = (
    msg("how many"),
    msg("why"),
    msg("when"),
    msg("where"),
    msg("who"),
    msg("how"),
    msg("which"),
    msg("what"),
    msg("other"),
)
KIND_WORDS = dict(zip(KINDS, _WORDS, strict=True))


def question_kinds(questions: pa.Array) -> pa.Array:
    """An index into `KINDS` for each question; null where there is no text."""
    kind_of = {phrase: kind for kind, phrases in enumerate(_PHRASES.values()) for phrase in phrases}
    pattern = "|".join(rf"\b{phrase}\b" if phrase.isascii() else phrase for phrase in kind_of)
    found = pc.struct_field(pc.extract_regex(pc.ascii_lower(questions), f"(?P<phrase>{pattern})"), [0])
    place = pc.index_in(found, pa.array(kind_of, found.type))
    kinds = pa.array(kind_of.values(), pa.int8()).take(place).fill_null(len(_PHRASES))
    return pc.if_else(questions.is_valid(), kinds, None)
