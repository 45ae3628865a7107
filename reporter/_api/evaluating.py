"""From a public function's arguments, or a command's files, to a result."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from reporter._api.results import AnyResult, result_of
from reporter._core.info import Info, checked_info
from reporter._engine.added_scores import with_scores
from reporter._engine.clusters import cluster_column, clustered
from reporter._engine.pipeline import evaluate_arguments, evaluate_files
from reporter._readers.options import Job
from reporter._readers.paths import InputPath
from reporter._tasks.registry import task_named


def from_arguments(kind: type[AnyResult], task_name: str, given: Mapping[str, Any]) -> AnyResult:
    """`given` are all of a public function's arguments: the task's options, the result's name, and data."""
    task, data = task_named(task_name), dict(given)
    options = task.options(
        **{each.name: data.pop(each.name) for each in fields(task.options) if each.name in data}
    )
    name, preset, info = data.pop("name"), data.pop("preset"), checked_info(data.pop("info"))
    data, column = cluster_column(data)
    whole = evaluate_arguments(task, data, options, name, preset)
    return kind(clustered(whole, column).with_info(info))


def from_files(
    task_name: str,
    job: Job,
    options: Any,
    info: Info,
    scores: InputPath | None = None,
    lower_is_better: Sequence[str] = (),
) -> Any:
    whole = evaluate_files(task_named(task_name), job, options)
    whole = with_scores(whole, scores, lower_is_better, job.files)
    return result_of(clustered(whole, job.files.clusters).with_info(info))
