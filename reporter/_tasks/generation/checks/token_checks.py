"""Findings about how the text was cut into tokens."""

from typing import TYPE_CHECKING

import numpy as np

from reporter._core.findings import Observation
from reporter._core.text.rows import leading, portion, ranked
from reporter._core.wording import decimal, percent
from reporter._tasks.generation.score.settings import ASCII_ROUGE_LIMIT, AUTOMATIC_TOKENIZERS

if TYPE_CHECKING:
    from reporter._tasks.generation.score.evaluation import GenerationEvaluation

_NOTABLE_SHARE = 0.05
_LETTERS_IN_A_WORD = {"zh": 3, "char": 5}  # more than this per token, and the text has not been segmented
_UNSEGMENTED_PRECISION = 0.2
_TOKENIZED_SHARE = 0.25
_LEAST_TOKENIZED = 3


def tokenizer_mismatch(evaluation: "GenerationEvaluation") -> Observation | None:
    settings = evaluation.settings
    found = _bleu_mismatch(evaluation) if settings.has_bleu else None
    return found or (_rouge_mismatch(evaluation) if settings.rouge_keys else None)


def _bleu_mismatch(evaluation: "GenerationEvaluation") -> Observation | None:
    used, suited = evaluation.settings.tokenize, evaluation.column("suited_tokenizer")
    letters, tokens = evaluation.column("reference_letters"), evaluation.column("first_length")
    _, chinese, others = np.bincount(suited, letters, 3) / max(letters.sum(), 1)
    better = AUTOMATIC_TOKENIZERS[1 if chinese > 4 * others else 2]
    affected = suited > 0
    per_token = letters[affected].sum() / max(tokens[affected].sum(), 1)
    if used == "char":
        if affected.mean() >= _NOTABLE_SHARE or not letters.any():
            return None
        better, affected = "13a", ~affected
        lead = "BLEU is counting characters in text that has words."
        detail = "That scores far above the usual word BLEU, and the two cannot be compared."
    elif used == "zh":
        if others <= 0.5:
            return None
        affected = suited == 2
        lead = "The Chinese tokenizer does not suit these references."
        detail = "It leaves runs of kana, Thai and the like whole, so that near matches earn nothing."
    elif affected.mean() < _NOTABLE_SHARE:
        return None
    elif per_token <= _LETTERS_IN_A_WORD[better]:
        affected &= ~evaluation.column("empty")
        produced = evaluation.column("length")[affected].sum()
        matched = evaluation.column("matches")[affected, 0].sum()
        # Output that is merely short has few tokens too, but they match.
        if 2 * produced >= tokens[affected].sum() or matched > _UNSEGMENTED_PRECISION * produced:
            return None
        lead = "The references are split into words, but the output seems not to be."
        detail = f"It has under half as many {used} tokens, and they seldom match."
    else:
        lead = f"BLEU’s {used} tokenizer cannot split this script."
        detail = (
            f"The references of {portion(evaluation, int(affected.sum()))} are written without spaces, so a "
            f"token is {decimal(per_token, 0)} letters on average and seldom matches."
        )
    share = float(affected.mean())
    step = "Set" if share > 0.5 else "Evaluate those segments apart, and set"
    return Observation(
        "tokenizer-mismatch",
        "warning",
        lead,
        f"{detail} {step} tokenize (--tokenize) to {better}.",
        {"option": "tokenize", "used": used, "suggested": better, "count": int(affected.sum())},
        1.0 if share > 0.5 else share,
        leading(np.flatnonzero(affected)),
    )


def _rouge_mismatch(evaluation: "GenerationEvaluation") -> Observation | None:
    shares, letters = evaluation.column("non_ascii"), evaluation.column("reference_letters")
    lost = float((shares * letters).sum() / max(letters.sum(), 1))
    if evaluation.settings.rouge_tokenize != "ascii" or lost < ASCII_ROUGE_LIMIT:
        return None
    return Observation(
        "tokenizer-mismatch",
        "warning",
        f"ROUGE is dropping {percent(lost)} of the references’ letters.",
        "Its ascii tokenizer keeps only a–z and digits, and breaks a word at any other letter. Set "
        "rouge_tokenize (--rouge-tokenize) to unicode, unless you must match rouge-score.",
        {"option": "rouge_tokenize", "used": "ascii", "suggested": "unicode", "share_of_letters": lost},
        1.0 if lost > 0.5 else lost,
        leading(ranked(shares > 0, shares)),
    )


def subword_pieces(evaluation: "GenerationEvaluation") -> Observation | None:
    rows = np.flatnonzero(evaluation.column("subwords"))
    if len(rows) < max(_NOTABLE_SHARE * len(evaluation), _LEAST_TOKENIZED):
        return None
    return Observation(
        "already-tokenized",
        "warning",
        "The text is still in subword pieces.",
        f"The marks of BPE or SentencePiece occur in {portion(evaluation, len(rows))}. Pieces are scored "
        "as if they were words. Decode the text before scoring it.",
        {"subwords": len(rows)},
        len(rows) / len(evaluation),
        leading(rows),
    )


def already_tokenized(evaluation: "GenerationEvaluation") -> Observation | None:
    sides = {
        "outputs": evaluation.column("tokenized"),
        "references": evaluation.column("reference_tokenized"),
    }
    counts = {name: int(column.sum()) for name, column in sides.items()}
    side = max(counts, key=counts.__getitem__)
    one_sided = min(counts.values()) < counts[side] / 4
    # With tokenize="none" the user has said that the text is tokenized.
    intended = evaluation.settings.tokenize == "none" and not one_sided
    enough = counts[side] >= max(_TOKENIZED_SHARE * len(evaluation), _LEAST_TOKENIZED)
    if intended or not enough:
        return None
    lead = f"Only the {side} look tokenized." if one_sided else "The text looks tokenized already."
    effect = (
        "Words that are split on one side only cannot match. Score detokenized text on both sides."
        if one_sided
        else "BLEU then depends on that tokenizer and cannot be compared with published scores. Score "
        "detokenized text, or set tokenize (--tokenize) to none."
    )
    return Observation(
        "already-tokenized",
        "warning",
        lead,
        f"{percent(counts[side] / len(evaluation))} of the {side} end in a full stop after a space. {effect}",
        counts,
        0.05 if one_sided else 0.01,
        leading(np.flatnonzero(sides[side])),
    )
