"""The pretrained models that several sets share."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
FLAN_T5 = "google/flan-t5-base"
BATCH_SIZE = 16

Floats = NDArray[np.floating]


@cache
def _minilm() -> SentenceTransformer:
    return SentenceTransformer(MINILM, device="cpu")


def embed(texts: Sequence[str]) -> Floats:
    """Return one MiniLM vector of unit length per text."""
    return np.asarray(_minilm().encode(list(texts), normalize_embeddings=True))


def cosines(left: Sequence[str], right: Sequence[str]) -> Floats:
    """Return the MiniLM cosine similarity of each pair of texts."""
    return np.asarray((embed(left) * embed(right)).sum(axis=1))


def generate(model_name: str, prompts: Sequence[str], max_new_tokens: int) -> list[str]:
    """Decode greedily from a sequence-to-sequence model."""
    tokenizer = AutoTokenizer.from_pretrained(model_name)
    model = AutoModelForSeq2SeqLM.from_pretrained(model_name)
    outputs: list[str] = []
    for start in range(0, len(prompts), BATCH_SIZE):
        batch = tokenizer(list(prompts[start : start + BATCH_SIZE]), padding=True, return_tensors="pt")
        tokens = model.generate(**batch, max_new_tokens=max_new_tokens, do_sample=False, num_beams=1)
        outputs += tokenizer.batch_decode(tokens, skip_special_tokens=True)
    return outputs
