"""The options of text generation, as the user gave them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from reporter._core.flags import Flag


@dataclass(frozen=True)
class GenerationOptions:
    metrics: Annotated[
        Sequence[str],
        Flag("Of bleu, chrf, chrf++, rouge, rougeN, rougeL, rougeLsum, wer, cer.", "A,B", each=str),
    ] = ("bleu", "chrf", "rouge")
    tokenize: Annotated[str, Flag("For BLEU: 13a, intl, zh, char or none.", "NAME")] = "auto"
    lowercase: Annotated[bool, Flag("Ignore case in BLEU, chrF, WER and CER.")] = False
    punctuation: Annotated[bool, Flag("Whether BLEU, WER and CER count punctuation.")] = True
    weights: Annotated[Sequence[float], Flag("BLEU's weight per order.", "X,Y", each=float)] = (0.25,) * 4
    smooth: Annotated[str, Flag("For BLEU: exp, floor, add-k or none.", "NAME")] = "exp"
    rouge_tokenize: Annotated[str, Flag("For ROUGE: ascii, unicode or none.", "NAME")] = "auto"
    stem: Annotated[bool, Flag("Stem words in ROUGE.")] = False
