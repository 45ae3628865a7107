"""From a public function's arguments, or a command's files, to a result."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from reporter._api.distributed import adapters, holds_dask
from reporter._api.results import AnyResult, result_of
from reporter._engine.pipeline import evaluate_arguments, evaluate_files
from reporter._readers.options import Job
from reporter._tasks.registry import task_named


def from_arguments(kind: type[AnyResult], task_name: str, given: Mapping[str, Any]) -> AnyResult:
    """`given` are all of a public function's arguments: the task's options, the result's name, and data."""
    task, data = task_named(task_name), dict(given)
    options = task.options(
        **{each.name: data.pop(each.name) for each in fields(task.options) if each.name in data}
    )
    name, preset = data.pop("name"), data.pop("preset")
    if holds_dask(*data.values()):
        return kind(adapters.from_collections(task_name, data, options, name, preset)._evaluation)
    return kind(evaluate_arguments(task, data, options, name, preset))


def from_files(task_name: str, job: Job, options: Any) -> Any:
    if job.files.distributed:
        return adapters.from_files(task_name, job, options)
    return result_of(evaluate_files(task_named(task_name), job, options))
