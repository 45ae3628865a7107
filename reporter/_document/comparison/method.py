"""How a comparison was tested, and which files its runs came from."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from reporter._core.comparison.contrast import Contrast
from reporter._core.context import Source
from reporter._core.evaluation import Evaluation
from reporter._core.info import SEED
from reporter._document import cells
from reporter._document.blocks import Block, Paragraph, Section, Table
from reporter._document.composer import Composer
from reporter._document.method import definition, labelled, method_section
from reporter._messages import (
    Span,
    Text,
    capitalized,
    clauses,
    commas,
    msg,
    msgn,
    quoted,
    sentences,
    shortened,
)

_MOST_FILES = 12
_DIGITS = 16

_File = tuple[Text, Source]  # with the name of its run, if the system has several


def method(contrast: Contrast, composer: Composer[Any]) -> Section:
    first, *others = (run.context.sources for run in contrast.systems)
    shared = tuple(source for source in first if all(source in each for each in others))
    common = replace(contrast.baseline, context=replace(contrast.baseline.context, sources=shared))
    own = {name: files for name, runs in contrast.runs.items() if (files := _files(runs, shared))}
    is_full = composer.layout.detail == "full"
    section = method_section(composer, [common], labelled(msg("Tests"), _tests(contrast)))
    *steps, signature = section.blocks
    files = [_file_table(own) if is_full else Paragraph(_outputs(own))] if own else []
    definitions = [_definitions(contrast, composer)] if is_full else []
    return replace(section, blocks=(*definitions, *steps, *files, signature))


def _tests(contrast: Contrast) -> Text:
    measured = {contrast.seeds_measured(name) for name in contrast.challengers}
    with_runs = msg(
        "With several runs, an interval and its p combine Welch’s t over runs with {resamples} paired "
        "bootstrap resamples of the test items.",
        resamples=contrast.resamples,
    )
    without = msg(
        "With one run each, intervals come from {resamples} paired bootstrap resamples, and p from {swaps} "
        "random swaps of the systems’ outputs.",
        resamples=contrast.resamples,
        swaps=contrast.permutations,
    )
    rule = (
        msg("A verdict needs a two-sided p below 0.05.")
        if contrast.tests == 1
        else msg(
            "A verdict needs a two-sided p below 0.05, after Holm’s correction for {count} tests.",
            count=contrast.tests,
        )
    )
    return sentences(
        with_runs if True in measured else "",
        without if False in measured else "",
        rule,
        msg("Each system is tested against the baseline only.") if len(contrast.challengers) > 1 else "",
        msg("Resampling used seed {seed}.", seed=str(contrast.seed)),
    )


def _files(runs: Sequence[Evaluation[Any]], shared: Sequence[Source]) -> list[_File]:
    return [
        (_run_name(run, number) if len(runs) > 1 else "", source)
        for number, run in enumerate(runs, 1)
        for source in run.context.sources
        if source not in shared
    ]


def _run_name(run: Evaluation[Any], number: int) -> Text:
    if SEED in run.context.info:
        return msg("seed {seed}", seed=shortened(str(run.context.info[SEED]), 20))
    return msg("run {number}", number=number)


def _outputs(own: Mapping[str, Sequence[_File]]) -> Text:
    """Each file where there are few. Otherwise one digest for each system."""
    few = sum(map(len, own.values())) <= _MOST_FILES
    systems = [
        msg(
            "{name}: {value}",
            name=quoted(name),
            value=_each(files) if few or len(files) == 1 else _all(files),
        )
        for name, files in list(own.items())[:_MOST_FILES]
    ]
    cut = cells.cut(len(systems), msgn("{count} system", "{count} systems", len(own)))
    rest = "" if few else msg("The full report lists every file.")
    return labelled(msg("Each system’s files"), sentences(msg("{items}.", items=clauses(systems)), cut, rest))


def _each(files: Sequence[_File]) -> Text:
    return commas(
        msg("{file} ({facts})", file=shortened(file.name, 60), facts=commas([run, file.sha256[:_DIGITS]]))
        for run, file in files
    )


def _all(files: Sequence[_File]) -> Text:
    digest = hashlib.sha256("".join(sorted(file.sha256 for _, file in files)).encode()).hexdigest()
    return msg("{count} files (together {digest})", count=len(files), digest=digest[:_DIGITS])


def _file_table(own: Mapping[str, Sequence[_File]]) -> Block:
    rows = tuple(
        (commas([shortened(name, 60), run]), shortened(file.name, 100), Span(file.sha256[:_DIGITS], "code"))
        for name, files in own.items()
        for run, file in files
    )
    titles = (msg("System"), msg("File"), msg("Start of its SHA-256"))
    return Table(tuple(map(cells.words, titles)), rows, sortable=False)


def _definitions(contrast: Contrast, composer: Composer[Any]) -> Block:
    # A family such as precision@k is explained once.
    families = {key.partition("@")[:2]: key for key in reversed(contrast.keys)}
    metrics = {key: contrast.metric(key) for key in contrast.keys if key in families.values()}
    rows = tuple(
        (capitalized(metric.family or metric.word), definition(composer, key, worked=False))
        for key, metric in metrics.items()
    )
    return Table((cells.words(msg("Metric")), cells.words(msg("Meaning and formula"))), rows, sortable=False)
