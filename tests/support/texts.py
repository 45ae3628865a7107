"""Seeded text for the tests of generation and QA."""

import random

import pyarrow as pa

from reporter import evaluate_generation

_PIECES = """
    a an the The A cat Cat dying ponies running 1 25 3.5 1,000 2024. 7-8 e.g. don't U.S. cannot
    . , .. ... ., - -- ' " ( ) $ % & _ / \\ @ ~ ` ! ?
    &quot; &amp; &AMP; &lt; &gt; &amp;lt; <skipped> <skip ped> <unk>
    Größe İstanbul ΟΔΟΣ Σ ſ \u212a é e\u0301 ½ ٣ ² € — … “ ” ¿ «
    他 说 好。 ，《 カー แมว लाल مرحبا 😀 𠀀 \x00
"""
AWKWARD = _PIECES.split()
GAPS = [
    "",
    "",
    " ",
    " ",
    " ",
    " ",
    "  ",
    "\n",
    "-\n",
    "\t",
    "\r",
    "\xa0",
    "\u2003",
    "\u3000",
    "\x1c",
    "\x85",
    "\u200b",
]


def awkward_text(rng, pieces=AWKWARD, longest=14):
    return "".join(rng.choice(GAPS) + rng.choice(pieces) for _ in range(rng.randrange(longest))) + rng.choice(
        GAPS
    )


def awkward_pairs(seed, count=30, most_references=3, longest=14):
    """References, none of them blank, and predictions from the same few pieces, so that n-grams match."""
    rng = random.Random(seed)
    references, predictions = [], []
    for _ in range(count):
        pieces = rng.sample(AWKWARD, 4)
        own = [awkward_text(rng, pieces, longest) for _ in range(rng.randint(1, most_references))]
        references.append([text if text.strip() else pieces[0] for text in own])
        predictions.append(own[0][: rng.randrange(40)] + awkward_text(rng, pieces, longest // 2))
    return references, predictions


def sentences(count, seed=0, kept=0.7, length=(8, 24)):
    """References, and predictions of the same length that keep a share of their words."""
    rng = random.Random(seed)
    vocabulary = ["".join(rng.choices("abcdefghiklmnoprstuw", k=rng.randint(2, 8))) for _ in range(3000)]
    weights = [1 / (rank + 3) for rank in range(len(vocabulary))]
    stream = iter(rng.choices(vocabulary, weights, k=2 * count * length[1]))
    references = [[next(stream) for _ in range(rng.randint(*length))] for _ in range(count)]
    predictions = [[word if rng.random() < kept else next(stream) for word in words] for words in references]
    return [[" ".join(words) + "." for words in side] for side in (references, predictions)]


def strings(texts):
    return pa.array(texts, pa.large_string())


def words_of(tokens):
    vocabulary = tokens.vocabulary.to_list()
    ids = iter(tokens.ids)
    return [[vocabulary[next(ids)] for _ in range(length)] for length in tokens.lengths]


def generation(references, predictions, **options):
    return evaluate_generation(references=references, predictions=predictions, **options)


def finding(result, code):
    return next((each for each in result.findings if each.code == code), None)


def lines(path):
    return path.read_bytes().decode().removesuffix("\n").split("\n")
