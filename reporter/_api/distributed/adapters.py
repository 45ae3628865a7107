"""Each task's own way onto Dask."""

from importlib import import_module
from typing import Any

from reporter._readers.log import Log
from reporter._readers.options import FileOptions, Job
from reporter._readers.tables.memory import check_indexes
from reporter._tasks.registry import task_named


def from_collections(name: str, data: dict[str, Any], options: Any, title: Any, preset: Any) -> Any:
    task = task_named(name)
    task.evaluation.check_preset(preset)
    options = task.prepare(options, FileOptions(), Log())
    if name in ("classification", "generation"):
        check_indexes(**data)
    if name in ("ranking", "candidates"):
        data["settings"] = task.resolve(options, None, None)
    if name == "candidates":
        data["group_size"] = options.group_size
    data |= {"options": options} if name in ("classification", "generation") else {}
    data |= {"rules": options.rules} if name == "qa" else {}
    return import_module(f"{__package__}.{name}").from_collections(**data, name=title, preset=preset)


def from_files(name: str, job: Job, options: Any) -> Any:
    from reporter._tasks.ranking.task import column_flags

    task, log = task_named(name), Log()
    task.evaluation.check_preset(job.preset)
    options = task.prepare(options, job.files, log)
    rest: Any = {
        "classification": lambda: (options, options.label_sep, log),
        "generation": lambda: (options, job.further_truth),
        "qa": lambda: (options.rules,),
        "similarity": lambda: (),
        "ranking": lambda: (column_flags(options, job.files), task.resolve(options, None, None)),
        "candidates": lambda: (
            column_flags(options, job.files),
            task.resolve(options, None, None),
            options.group_size,
        ),
    }[name]
    return import_module(f"{__package__}.{name}").from_files(job, *rest())
