"""The closing section: how the numbers were made, and from what."""

from collections.abc import Sequence
from typing import Any

from reporter._core.evaluation import Evaluation
from reporter._core.wording import listed, plural, shortened
from reporter._document.blocks import Block, Bullets, Paragraph, Section, Span, Text
from reporter._document.composer import Composer
from reporter._document.text import excerpt
from reporter._version import __version__

_MOST_SOURCES = 16
_UNBROKEN_DIVISION = "\u00a0÷\u00a0"


def labelled(label: str, sentence: str) -> Text:
    return (Span(f"{label}. ", "strong"), sentence)


def scale_note(evaluation: Evaluation[Any], keys: Sequence[str]) -> str:
    return "scores ×100" if any(evaluation.metric(key).in_points for key in keys) else ""


def definition(composer: Composer[Any], key: str, *, worked: bool = True) -> Text:
    metric = composer.evaluation.metric(key)
    arithmetic = composer.worked(key) if worked else ""
    formula = (
        f"{metric.formula} = {str(arithmetic).replace(' ÷ ', _UNBROKEN_DIVISION)}"
        if arithmetic
        else metric.formula
    )
    direction = " Lower is better." if metric.higher_is_better is False else ""
    return (f"{metric.meaning}{direction} ", Span(formula, "muted"))


def method_section(composer: Composer[Any], evaluations: Sequence[Evaluation[Any]], *steps: Text) -> Section:
    evaluation = composer.evaluation
    conventions = list(composer.conventions())
    if not evaluation.has_ids:
        conventions.append(f"{plural(evaluation.unit).capitalize()} are numbered from 1, in the order given.")
    sources = list(dict.fromkeys(source for each in evaluations for source in each.context.sources))
    files = [
        f"{shortened(each.name, 100)} ({each.role}, {each.sha256[:16]})" for each in sources[:_MOST_SOURCES]
    ]
    if files:
        steps = (
            *steps,
            labelled("Files and the start of their SHA-256", listed(files, len(files), len(sources)) + "."),
        )
    signature = Span(excerpt(evaluation.signature), "code")
    steps = (*steps, (Span("Signature. ", "strong"), signature, f", by eval-reporter {__version__}."))
    blocks: list[Block] = [Bullets(tuple(conventions))] if conventions else []
    blocks += [Paragraph(step) for step in steps]
    return Section("Method", tuple(blocks))
