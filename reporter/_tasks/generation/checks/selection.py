"""The checks that apply under each choice of metrics, in the order in which a report lists them."""

from reporter._core.findings import Check
from reporter._tasks.generation.checks import alignment, content, length, tokens
from reporter._tasks.generation.score.evaluation import GenerationEvaluation


def checks_for(evaluation: GenerationEvaluation) -> list[Check[GenerationEvaluation]]:
    checks = [
        content.empty_predictions,
        content.blank_references,
        alignment.misaligned_lines,
        length.long_output,
        content.repetition,
        tokens.subword_pieces,
    ]
    if evaluation.settings.has_bleu or evaluation.settings.rouge_keys:
        checks.append(tokens.tokenizer_mismatch)
    if evaluation.settings.has_bleu:
        checks += [length.brevity_penalty, tokens.already_tokenized, content.zero_ngram_order]
    return checks
