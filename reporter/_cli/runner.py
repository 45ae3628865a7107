"""What every command does around its evaluation: name, compare, write and print."""

import sys
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cache
from pathlib import PurePath
from typing import Any

import typer

from reporter._cli.grid import Run, makes_study, runs_of, suggest_seed_field
from reporter._cli.logs import runs_of_logs
from reporter._cli.options import Inputs, Review
from reporter._core.errors import InputError
from reporter._core.flags import flags_of
from reporter._core.info import DATASET
from reporter._engine.dask.paths import check_not_a_part, is_parts
from reporter._engine.dask.session import connected
from reporter._readers.options import FileOptions, Job
from reporter._readers.paths import STANDARD_INPUT, InputPath


def run(
    task: str,
    truth: str | None,
    predictions: Sequence[str] | None,
    options: Any,
    inputs: Inputs,
    review: Review,
    *,
    pred_col: Sequence[str] | None = None,
    score_col: Sequence[str] | None = None,
    id_col: Sequence[str] | None = None,
    further_truth: Sequence[str] | None = None,
) -> None:
    """Evaluate each predictions file, and present the one result, their comparison or their study.

    Without a truth, each file stands alone and may be a harness's log.
    """
    from reporter._api.evaluating import from_files

    if truth is None:
        runs = runs_of_logs(predictions or (), review.name, inputs.info)
    else:
        runs = runs_of(predictions or [truth], review.name, inputs.info)
    score_files = _score_files(runs, inputs.scores or ())
    named = {name: getattr(options, name) for name, flag in flags_of(options).items() if flag.may_be_file}
    scored = [*(each.path for each in runs if predictions), *_of_all(runs, [truth, *(further_truth or ())])]
    side_files = [
        *_of_all(runs, [inputs.metadata, inputs.texts, *named.values()]),
        *filter(None, score_files),
    ]
    check_request(review, [*scored, *side_files], len({each.system for each in runs}))
    suggest_seed_field(runs)
    if review.primary and len(runs) == 1 and not makes_study(runs):
        raise InputError(
            "--primary decides a comparison, and there is one run. Name the baseline's predictions too, or "
            "choose the headline scores with --preset."
        )
    key_cols = tuple(dict.fromkeys(id_col or ()))
    files = FileOptions(
        format=inputs.format and inputs.format.lower(),
        encoding=inputs.encoding,
        header=inputs.header,
        truth_col=tuple(inputs.truth_col or ()),
        pred_col=tuple(pred_col or ()),
        score_col=tuple(score_col or ()),
        text_col=tuple(inputs.text_col or ()),
        id_col=" + ".join(key_cols) or None,
        key_cols=key_cols if len(key_cols) > 1 else (),
        by=tuple(dict.fromkeys(filter(None, [*(review.by or ()), inputs.clusters]))),
        clusters=inputs.clusters,
        distributed=inputs.scheduler is not None or any(map(is_parts, scored)),
    )
    opened = cache(InputPath)

    def evaluated(each: Run, scores: str | None) -> Any:
        metadata, texts = (
            None if path is None else opened(each.filled(path)) for path in (inputs.metadata, inputs.texts)
        )
        first = next(other.path for other in runs if other.info.get(DATASET) == each.info.get(DATASET))
        job = Job(
            opened(each.path if truth is None else each.filled(truth)),
            opened(each.path) if predictions and truth is not None else None,
            replace(files, metadata=metadata, texts=texts),
            each.system,
            inputs.preset,
            tuple(opened(each.filled(path)) for path in further_truth or ()),
            opened(first) if truth is None and first != each.path and not is_parts(first) else None,
        )
        own = replace(options, **{name: each.filled(path) for name, path in named.items() if path})
        added = opened(scores) if scores else None
        try:
            return from_files(task, job, own, each.info, added, inputs.lower_is_better or ())
        except InputError as problem:
            # Readers name a file without its folder, and runs' files often share their name.
            if len({PurePath(other.path).name for other in runs}) == len(runs):
                raise
            raise InputError(f"{problem} (While reading {each.path}.)") from None

    with connected(inputs.scheduler) if files.distributed else nullcontext():
        results = list(map(evaluated, runs, score_files))
    if makes_study(runs):
        present([studied(results, review)], review)
    else:
        names = [each.system for each in runs]
        present([results[0] if len(results) == 1 else compared(results, names, review)], review)


def _score_files(runs: Sequence[Run], paths: Sequence[str]) -> Sequence[str | None]:
    """Each run's file of added scores, from a path per system or from one path with fields."""
    systems = list(dict.fromkeys(each.system for each in runs))
    if not paths:
        return [None] * len(runs)
    given = list(paths) * len(systems) if len(paths) == 1 else paths
    if len(given) == len(systems):
        files = [each.filled(given[systems.index(each.system)]) for each in runs]
        if len(set(files)) == len(runs):
            return files
    raise InputError(
        "--scores needs one file for each file of predictions. Give it once per system, in their order, or "
        "with the same fields as their paths."
    )


def _of_all(runs: Sequence[Run], paths: Sequence[str | None]) -> list[str]:
    """The files that the paths stand for, over all runs."""
    return [file for path in paths if path is not None for file in {each.filled(path) for each in runs}]


def check_request(review: Review, paths: Sequence[str], systems: int | None = None) -> None:
    """Refuse before the work starts what would fail after it."""
    from reporter._api.outputs import check_output_path

    if paths.count(STANDARD_INPUT) > 1:
        raise InputError("Standard input (-) can stand for one file only. Name the others by their paths.")
    if systems is not None and systems < 2 and (review.fail_on_regression or review.baseline is not None):
        flag = "--fail-on-regression" if review.fail_on_regression else "--baseline"
        raise InputError(f"{flag} needs a comparison. Name the baseline's predictions, then the new ones.")
    for output in review.output or ():
        check_output_path(output, [path for path in paths if path != STANDARD_INPUT])
        for path in filter(is_parts, paths):
            check_not_a_part(output, path)


def compared(results: Sequence[Any], names: Sequence[str], review: Review) -> Any:
    from reporter._api.comparison import compare

    runs: dict[str, list[Any]] = {}
    for name, result in zip(names, results, strict=True):
        runs.setdefault(name, []).append(result)
    return compare(runs, **_comparing(review))


def studied(results: Sequence[Any], review: Review) -> Any:
    from reporter._api.study import study

    return study(results, **_comparing(review))


def _comparing(review: Review) -> dict[str, Any]:
    given = {name: getattr(review, name) for name in ("baseline", "primary", "resamples", "seed")}
    return {name: value for name, value in given.items() if value is not None}


def present(items: Sequence[Any], review: Review, titles: Sequence[str] | None = None) -> None:
    from reporter._api.outputs import print_summary, write_output
    from reporter._api.report import Report
    from reporter._render.records import as_json

    chosen = {
        name: getattr(review, name)
        for name in (
            "title",
            "author",
            "notes",
            "by",
            "examples",
            "max_rows",
            "browse",
            "paper",
            "detail",
            "lang",
        )
    }
    chapters = items if titles is None else dict(zip(titles, items, strict=True))
    report = Report(chapters, **{name: value for name, value in chosen.items() if value is not None})
    for output in review.output or ():
        write_output(report, output)
    if review.json:
        sys.stdout.write(as_json(report.to_dict()))
    else:
        print_summary(report)
    if review.fail_on_regression and any(
        found.code == "regression" for item in items for found in item.findings
    ):
        raise typer.Exit(1)
