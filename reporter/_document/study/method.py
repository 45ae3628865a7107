"""How a study's numbers were made, said once for all its datasets."""

from typing import Any

from reporter._core.study.experiment import Experiment
from reporter._core.study.grid import MEAN
from reporter._core.study.wording import name
from reporter._document.blocks import Block, Bullets, Paragraph, Section
from reporter._document.composer import ComposerFor, Layout
from reporter._document.method import labelled, method_section
from reporter._messages import Text, listed, msg, msgn, sentences


def study_method(experiment: Experiment, layout: Layout, composer_for: ComposerFor) -> Section:
    """Datasets that were scored alike share a description, and what holds for all comes first."""
    alike: dict[tuple[Any, ...], list[str]] = {}
    for dataset, contrast in experiment.contrasts.items():
        alike.setdefault(method_section(composer_for(contrast.baseline, layout), ()).blocks, []).append(
            dataset
        )
    described = []
    for datasets in alike.values():
        runs = [run for dataset in datasets for run in experiment.grid.datasets[dataset]]
        composer = composer_for(experiment.contrasts[datasets[0]].baseline, layout)
        described.append(method_section(composer, runs).blocks)
    blocks: list[Block] = [Paragraph(step) for step in _steps(experiment)]
    if len(described) == 1:
        return Section(msg("Method"), (*blocks, *described[0]))
    bullets = [
        [item for block in own if isinstance(block, Bullets) for item in block.items] for own in described
    ]
    common = [item for item in bullets[0] if all(item in own for own in bullets)]
    blocks += [Bullets(tuple(common))] * bool(common)
    for datasets, own, items in zip(alike.values(), described, bullets, strict=True):
        rest = tuple(item for item in items if item not in common)
        others = (block for block in own if not isinstance(block, Bullets))
        blocks.append(Section(listed([*map(name, datasets)], 4), (*[Bullets(rest)] * bool(rest), *others)))
    return Section(msg("Method"), tuple(blocks))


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
    permuted = any(
        not each.seeds_measured(system) for each in experiment.tested.values() for system in each.challengers
    )
    tests = sentences(
        msg("Each system is tested against the baseline only, and a verdict needs p < 0.05."),
        msg("Two single runs on one dataset are tested by swapping their outputs at random.")
        if permuted
        else "",
        msgn(
            "Holm’s correction covers {count} test on single datasets.",
            "Holm’s correction covers the {count} tests on single datasets.",
            len(experiment.outcomes) - means,
        )
        if len(experiment.outcomes) - means > 1
        else "",
        msg("The {count} tests of means are corrected apart from those.", count=means) if means > 1 else "",
    )
    return [*steps, labelled(msg("Verdicts"), tests)]
