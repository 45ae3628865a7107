"""One segment, with its tokens marked."""

from collections.abc import Callable, Sequence
from functools import partial

import pyarrow as pa

from reporter._core.arrays import offsets_of
from reporter._core.text.tokens import Tokens
from reporter._document.marks import Passage, remark
from reporter._document.text import excerpt, is_uncut
from reporter._messages import (
    Span,
    Text,
    msg,
    msgn,
    shortened,
)
from reporter._tasks.generation.report.edits import aligned
from reporter._tasks.generation.score.evaluation import PREDICTION, REFERENCES, GenerationEvaluation

_SHOWN_REFERENCES = 2
_SUBSEQUENCE_LENGTH = 200


def segment_lines(
    evaluation: GenerationEvaluation, row: int, baseline: GenerationEvaluation | None
) -> list[tuple[Text, Text]]:
    """The best reference comes first, and is the one marked."""
    texts, best = evaluation.cell(REFERENCES, row), evaluation.cell("best_reference", row)
    tokenize: Callable[[pa.Array], Tokens] = evaluation.settings.tokens
    if by_edits := evaluation.led_by_error_rate:
        key = evaluation.headline[0]
        best, tokenize = evaluation.cell(key, row)[-1], partial(evaluation.settings.edit_tokens, key=key)
    numbers = [best, *(number for number in range(len(texts)) if number != best)]
    systems = [each for each in (baseline, evaluation) if each and each.cell(PREDICTION, row) is not None]
    predictions = [system.cell(PREDICTION, row) for system in systems]
    passages = _passages([texts[number] for number in numbers] + predictions, tokenize)
    references, outputs = passages[: len(texts)], passages[len(texts) :]

    labels = [msg("Reference {number}", number=number + 1) for number in numbers]
    marked = [
        aligned(references[0], each)
        if by_edits
        else (references[0].covered_by(each), each.against(references))
        for each in outputs
    ]
    lines: list[tuple[Text, Text]] = [(labels[0] if len(texts) > 1 else msg("Reference"), marked[-1][0])]
    lines += [(labels[place], excerpt(references[place].text)) for place in range(1, len(texts))]
    if (more := len(lines) - _SHOWN_REFERENCES) > 0 and not is_uncut():
        lines[-more:] = [("", remark(msgn("{count} more reference", "{count} more references", more)))]
    for system, (_, output) in zip(systems, marked, strict=True):
        lines.append((shortened(system.context.name, 24) if baseline else msg("Output"), output))
    if not (baseline or by_edits or is_uncut()) and "rougeL" in evaluation.settings.metrics:
        lines += _subsequence_line(evaluation, row, texts)
    return lines


def _subsequence_line(
    evaluation: GenerationEvaluation, row: int, texts: list[str]
) -> list[tuple[Text, Text]]:
    common, predicted, expected = evaluation.cell("rougeL", row)
    if common < 2 or common == predicted == expected:
        return []
    output, *references = _passages(
        [evaluation.cell(PREDICTION, row), *texts], evaluation.settings.rouge_tokens
    )
    # ROUGE-L chose its own best reference, which the stored counts identify.
    places = max(
        (output.subsequence(each) for each in references if len(each.tokens) == expected), key=len, default=[]
    )
    count = msgn(
        "{common} of {count} token, in order", "{common} of {count} tokens, in order", expected, common=common
    )
    return [
        (
            "ROUGE-L",
            (excerpt(output.quoting(places), _SUBSEQUENCE_LENGTH), Span((" ", remark(count)), "muted")),
        )
    ]


def _passages(texts: Sequence[str], tokenize: Callable[[pa.Array], Tokens]) -> list[Passage]:
    texts = [text.strip() for text in texts]
    tokens = tokenize(pa.array(texts, pa.large_string()))
    edges, passages = offsets_of(tokens.lengths), []
    for number, prepared in enumerate(tokens.source.to_list()):
        own, origin = slice(edges[number], edges[number + 1]), tokens.source.offsets[number]
        spans = list(
            zip((tokens.starts[own] - origin).tolist(), (tokens.ends[own] - origin).tolist(), strict=True)
        )
        # Positions hold for the text as written unless preparing it changed its length.
        shown = texts[number] if len(texts[number]) == len(prepared) - 1 else prepared[:-1]
        passages.append(Passage(shown, spans, tokens.ids[own].tolist()))
    return passages
