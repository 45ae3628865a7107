"""How a study's numbers were made, said once for all its datasets."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from reporter._core.context import Context, Source
from reporter._core.study.experiment import Experiment
from reporter._core.study.grid import MEAN
from reporter._core.study.wording import name
from reporter._document.blocks import Block, Bullets, Paragraph, Section
from reporter._document.comparison.method import own_files, shared_sources
from reporter._document.composer import Composer, ComposerFor, Layout
from reporter._document.method import files_read, labelled, method_section
from reporter._messages import Text, listed, msg, sentences


def study_method(experiment: Experiment, layout: Layout, composer_for: ComposerFor) -> Section:
    grid, full = experiment.grid, layout.is_full
    composers = {
        dataset: composer_for(each.baseline, layout) for dataset, each in experiment.contrasts.items()
    }
    shared = {dataset: shared_sources(runs) for dataset, runs in grid.datasets.items()}
    blocks: list[Block] = [*map(Paragraph, _steps(experiment)), *_scoring(composers, shared)]
    blocks += files_read(run for runs in grid.datasets.values() for run in runs)
    blocks += own_files(grid.by_system, [each for own in shared.values() for each in own], whole=full)
    return Section(msg("Method"), tuple(sorted(blocks, key=lambda block: isinstance(block, Section))))


def _scoring(composers: Mapping[str, Composer[Any]], sources: Mapping[str, Sequence[Source]]) -> list[Block]:
    """Datasets that were scored alike share a description, and what holds for all comes first."""
    alike: dict[tuple[Block, ...], list[str]] = {}
    for dataset, composer in composers.items():
        alike.setdefault(method_section(composer, ()).blocks, []).append(dataset)
    described = []
    for datasets in alike.values():
        # Datasets' files often have one name, such as test.csv.
        files = tuple(
            replace(each, name=f"{dataset}: {each.name}") if len(datasets) > 1 else each
            for dataset in datasets
            for each in sources[dataset]
        )
        composer = composers[datasets[0]]
        described.append(
            method_section(
                composer, [replace(composer.evaluation, context=Context(sources=files))], runs=()
            ).blocks
        )
    if len(described) == 1:
        return [*described[0]]
    bullets = [
        [item for block in own if isinstance(block, Bullets) for item in block.items] for own in described
    ]
    common = [item for item in bullets[0] if all(item in own for own in bullets)]
    blocks: list[Block] = [Bullets(tuple(common))] if common else []
    paragraphs = [[block for block in own if not isinstance(block, Bullets)] for own in described]
    blocks += (block for block in paragraphs[0] if all(block in own for own in paragraphs))
    for datasets, own, items in zip(alike.values(), paragraphs, bullets, strict=True):
        rest = tuple(item for item in items if item not in common)
        if differing := (*[Bullets(rest)] * bool(rest), *(block for block in own if block not in blocks)):
            blocks.append(Section(listed([*map(name, datasets)], 4), differing))
    return blocks


def _steps(experiment: Experiment) -> list[Text]:
    has_runs = any(len(runs) > 1 for runs in experiment.grid.cells.values())
    intervals = sentences(
        msg(
            "They allow for the choice of test items, through {count} bootstrap resamples (seed {seed}).",
            count=experiment.resamples,
            seed=str(experiment.seed),
        ),
        msg("They also allow for variation between runs, through Welch’s t.") if has_runs else "",
    )
    steps = [labelled(msg("Intervals"), intervals)]
    if MEAN in experiment.deciding:
        mean = msg(
            "Every dataset counts the same, whatever its size. Their test items are taken to be independent."
        )
        steps.append(labelled(msg("Mean"), mean))
    if not experiment.outcomes:
        return steps
    means = sum(each.dataset == MEAN for each in experiment.outcomes.values())
    singles = len(experiment.outcomes) - means
    permuted = any(
        not each.seeds_measured(system) for each in experiment.tested.values() for system in each.challengers
    )
    tests = sentences(
        msg("Each system is tested against the baseline only, and a verdict needs p < 0.05."),
        msg("Two single runs on one dataset are tested by swapping their outputs at random.")
        if permuted
        else "",
        msg("Holm’s correction covers the {count} tests on datasets.", count=singles) if singles > 1 else "",
        msg("The {count} tests of means are corrected apart from those.", count=means) if means > 1 else "",
        msg("Scores that do not decide are corrected among themselves, for each dataset."),
    )
    return [*steps, labelled(msg("Verdicts"), tests)]
