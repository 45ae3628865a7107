"""Named entities from a rule about capital letters and from BERT."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from transformers import AutoModelForTokenClassification, AutoTokenizer

from .files import read_lines, write_lines

BERT = "dslim/bert-base-NER"
FUNCTION_WORDS = {"The", "A", "An", "I"}
BEFORE_PLACES = {"in", "at", "to", "from", "of", "near", "between", "through"}
NATIONALITY_ENDINGS = ("an", "ese", "ish", "ch")


def regenerate(folder: Path) -> None:
    """Tag the words of the test set, and write them in its layout."""
    blocks = groupby(read_lines(folder / "test.conll"), key=bool)
    sentences = [[line.split()[0] for line in lines] for filled, lines in blocks if filled]
    for name, tagged in {"capitals": map(_by_capitals, sentences), "bert": _by_bert(sentences)}.items():
        lines = []
        for words, tags in zip(sentences, tagged, strict=True):
            lines += [*(f"{word} {tag}" for word, tag in zip(words, tags, strict=True)), ""]
        write_lines(folder / f"{name}.conll", lines[:-1])


def _by_capitals(words: Sequence[str]) -> list[str]:
    """Each run of capitalized words is an entity, whose shape and preceding word choose its type."""
    tags: list[str] = []
    for is_name, group in groupby(words, key=lambda word: word[0].isupper() and word not in FUNCTION_WORDS):
        run = list(group)
        if not is_name:
            tags += ["O"] * len(run)
            continue
        if tags and words[len(tags) - 1] in BEFORE_PLACES:
            kind = "LOC"
        elif len(run) == 2:
            kind = "PER"
        else:
            kind = "MISC" if run[-1].endswith(NATIONALITY_ENDINGS) else "ORG"
        tags += [f"B-{kind}", *[f"I-{kind}"] * (len(run) - 1)]
    return tags


def _by_bert(sentences: Sequence[list[str]]) -> list[list[str]]:
    """Each word takes the tag of its first piece."""
    tokenizer = AutoTokenizer.from_pretrained(BERT)
    model = AutoModelForTokenClassification.from_pretrained(BERT)
    tagged = []
    for words in sentences:
        pieces = tokenizer(words, is_split_into_words=True, return_tensors="pt")
        best = model(**pieces).logits[0].argmax(dim=-1).tolist()
        firsts = [pieces.word_ids().index(word) for word in range(len(words))]
        tagged.append([model.config.id2label[best[piece]] for piece in firsts])
    return tagged
