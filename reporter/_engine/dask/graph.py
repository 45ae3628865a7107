"""Run functions on the current Dask client, or on Dask's default scheduler."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any
from uuid import uuid4

from dask.base import compute, get_scheduler, persist
from dask.callbacks import Callback
from dask.delayed import Delayed, delayed

from reporter._core.chunks import progress_listener
from reporter._core.errors import InputError
from reporter._engine.progress import showing_progress


def task(function: Callable[..., Any], *inputs: Any) -> Delayed:
    """A call on a worker. Bind plain arguments with `partial`, where Dask will not search them."""
    return delayed(partial(_guarded, function), name=_key(), traverse=False)(*inputs, dask_key_name=_key())


def applied(function: Callable[..., Any], value: Any) -> Any:
    """A task if the value is on the workers; otherwise the function's result, here and now."""
    return task(function, value) if isinstance(value, Delayed) else function(value)


def held(values: Sequence[Any]) -> list[Any]:
    """The same tasks, computed together once and kept where they ran for as long as they are in use."""
    with _large_graphs_allowed():
        return list(persist(*values, traverse=False))


def gathered(values: Sequence[Any], activity: str) -> list[Any]:
    """The values, with each task replaced by its result. The earliest task's InputError is raised."""
    results = list(values)
    pending = [place for place, value in enumerate(values) if isinstance(value, Delayed)]
    if not pending:
        return results
    client = getattr(get_scheduler(), "__self__", None)
    tasks = [values[place] for place in pending]
    with showing_progress(activity):
        advance = progress_listener.get()
        assert advance is not None
        arriving = _from_cluster(client, tasks, advance) if client else _from_here(tasks, advance)
        for place, result in zip(pending, arriving, strict=True):
            if isinstance(result, InputError):
                raise result
            results[place] = result
    return results


def _key() -> str:
    return f"reporter-{uuid4().hex}"


def _guarded(function: Callable[..., Any], *inputs: Any) -> Any:
    """Bad input travels as a value, since a worker would log an exception as a fault of the program."""
    for value in inputs:
        if isinstance(value, InputError):
            return value
    token = progress_listener.set(None)
    try:
        return function(*inputs)
    except InputError as problem:
        return type(problem)(*problem.args)
    finally:
        progress_listener.reset(token)


@contextmanager
def _large_graphs_allowed() -> Iterator[None]:
    """What the client holds travels in the graph on purpose: scattered data would die with its worker."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        yield


def _from_cluster(client: Any, tasks: list[Delayed], advance: Callable[[int, int], None]) -> Iterator[Any]:
    with _large_graphs_allowed():
        futures = client.compute(tasks)
    try:
        for done, future in enumerate(futures, 1):
            result = future.result()
            if isinstance(result, InputError):
                raise result
            future.release()
            advance(done, len(futures))
            yield result
    finally:
        for future in futures:
            future.release()


def _from_here(tasks: list[Delayed], advance: Callable[[int, int], None]) -> Iterator[Any]:
    waiting = {each.key for each in tasks}

    def finished(key: Any, *_: Any) -> None:
        waiting.discard(key)
        advance(len(tasks) - len(waiting), len(tasks))

    with Callback(posttask=finished):
        results = compute(*tasks)
    yield from results
