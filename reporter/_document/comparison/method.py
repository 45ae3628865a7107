"""How a comparison was tested, and which files its runs came from."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from reporter._core.comparison.contrast import Contrast
from reporter._core.context import Source
from reporter._core.evaluation import Evaluation
from reporter._core.info import DATASET, SEED, STEP
from reporter._core.stats.resampling import affordable
from reporter._document import cells
from reporter._document.blocks import Block, Paragraph, Section, Table
from reporter._document.composer import Composer
from reporter._document.method import labelled, method_section
from reporter._messages import (
    Span,
    Text,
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
_PLACES = {DATASET: msg("dataset {value}"), STEP: msg("step {value}"), SEED: msg("seed {value}")}

_File = tuple[Text, Source]  # with the name of its run, if the system has several


def method(contrast: Contrast, composer: Composer[Any]) -> Section:
    shared, is_full = shared_sources(contrast.systems), composer.layout.is_full
    common = replace(contrast.baseline, context=replace(contrast.baseline.context, sources=shared))
    section = method_section(
        composer, [common], labelled(msg("Tests"), _tests(contrast)), runs=contrast.systems
    )
    files = own_files(contrast.runs, shared, whole=is_full)
    *steps, signature = section.blocks
    return replace(section, blocks=(*steps, *files, signature))


def shared_sources(runs: Sequence[Evaluation[Any]]) -> tuple[Source, ...]:
    first, *others = (run.context.sources for run in runs)
    return tuple(source for source in first if all(source in each for each in others))


def own_files(
    systems: Mapping[str, Sequence[Evaluation[Any]]], shared: Sequence[Source], *, whole: bool
) -> list[Block]:
    """Each system's files that are not `shared`, by run."""
    own = {name: files for name, runs in systems.items() if (files := _files(runs, shared))}
    return [_file_table(own) if whole else Paragraph(_outputs(own))] if own else []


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
        resamples=affordable(contrast.resamples, max(part.width for part in contrast.baseline.parts)),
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
    varying = [key for key in _PLACES if len({run.context.info.get(key) for run in runs}) > 1]
    return [
        (_run_name(run, number, varying) if len(runs) > 1 else "", source)
        for number, run in enumerate(runs, 1)
        for source in run.context.sources
        if source not in shared
    ]


def _run_name(run: Evaluation[Any], number: int, keys: Sequence[str]) -> Text:
    info = run.context.info
    facts = commas(_PLACES[key].given(value=shortened(str(info[key]), 40)) for key in keys if key in info)
    return facts or msg("run {number}", number=number)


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
