"""Per-item scores of the two translation systems: closeness in meaning to the reference, and cost."""

from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer
from transformers import AutoTokenizer

from .files import decimals, read_lines, write_columns
from .pretrained import FLAN_T5
from .translation import T5_SMALL

MULTILINGUAL_MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def regenerate(folder: Path) -> None:
    """Score the committed translations."""
    translation = folder.with_name("translation")
    encoder = SentenceTransformer(MULTILINGUAL_MINILM, device="cpu")
    references = encoder.encode(read_lines(translation / "reference.de"), normalize_embeddings=True)
    for name, model in {"t5-small": T5_SMALL, "flan-t5": FLAN_T5}.items():
        outputs = read_lines(translation / f"{name}.de")
        cosines = np.sum(references * encoder.encode(outputs, normalize_embeddings=True), axis=1)
        tokens = AutoTokenizer.from_pretrained(model)(outputs)["input_ids"]
        columns = {"similarity": decimals(cosines), "tokens": decimals(map(len, tokens), 0)}
        write_columns(folder / f"{name}.csv", columns)
