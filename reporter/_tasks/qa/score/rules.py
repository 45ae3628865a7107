"""How each benchmark's script normalizes and splits an answer."""

import re
import string
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache

from reporter._messages import Text, msg

_ARTICLES = re.compile(r"\b(?:a|an|the)\b")
_HAN = re.compile("([\u4e00-\u9fa5])")
_NO_ASCII_PUNCTUATION = str.maketrans("", "", string.punctuation)
_NO_CMRC_MARKS = str.maketrans("", "", "-:_*^/\\~`+=，。：？！“”；’《》·、「」（）－～『』")


@dataclass(frozen=True)
class Rules:
    title: Text
    description: Text
    normalize: Callable[[str], str]  # exact match compares these strings
    segment: Callable[[str], str] | None = None  # puts spaces between tokens, where `normalize` has not
    contiguous: bool = False  # F1 counts the longest common run of tokens, not all shared tokens


def _squad(text: str) -> str:
    return " ".join(_ARTICLES.sub(" ", text.lower().translate(_NO_ASCII_PUNCTUATION)).split())


def _mlqa_chinese(text: str) -> str:
    bare = text.lower().translate(_NO_ASCII_PUNCTUATION)
    kept = "".join(character for character in bare if unicodedata.category(character)[0] != "P")
    return " ".join(" ".join(_HAN.split(kept)).split())


def _cmrc(text: str) -> str:
    return text.lower().strip().translate(_NO_CMRC_MARKS)


def _cmrc_tokens(text: str) -> str:
    pieces = _HAN.split(text)
    pieces[::2] = [piece and _english_words()(piece) for piece in pieces[::2]]
    return " ".join(pieces)


@cache
def _english_words() -> Callable[[str], str]:
    from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer

    # NLTK's word_tokenize, but for its downloaded list of abbreviations.
    sentences, words = PunktSentenceTokenizer(), NLTKWordTokenizer()

    @lru_cache(maxsize=2**16)
    def split(text: str) -> str:
        return " ".join(word for sentence in sentences.tokenize(text) for word in words.tokenize(sentence))

    return split


_SQUAD = msg(
    "Answers are lowercased and lose ASCII punctuation and the words a, an and the, so 3.5 equals 35."
)
RULES = {
    "squad-v1": Rules("SQuAD v1.1", _SQUAD, _squad),
    "squad-v2": Rules("SQuAD v2.0", _SQUAD, _squad),
    "mlqa-zh": Rules(
        msg("MLQA Chinese"),
        msg("Answers are lowercased and lose all punctuation. Each Chinese character is a token."),
        _mlqa_chinese,
    ),
    "cmrc": Rules(
        "CMRC 2018",
        msg(
            "Answers are lowercased and lose a fixed list of marks. Each Chinese character is a token, and "
            "F1 counts only the longest unbroken run of shared tokens."
        ),
        _cmrc,
        _cmrc_tokens,
        contiguous=True,
    ),
}
