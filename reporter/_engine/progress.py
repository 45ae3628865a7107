"""A progress bar for long work, in notebooks and terminals alike."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from reporter._core.chunks import progress_listener

QUIET_SECONDS = 2.0


def _someone_is_watching() -> bool:
    return "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())


@contextmanager
def showing_progress(activity: str) -> Iterator[None]:
    started = time.monotonic()
    bar: Any = None

    def advance(done: int, total: int) -> None:
        nonlocal bar
        if bar is None:
            if time.monotonic() - started < QUIET_SECONDS or not _someone_is_watching():
                return
            from tqdm.auto import tqdm

            bar = tqdm(desc=activity, total=total, initial=done, leave=False, unit_scale=True, unit="")
        if total != bar.total or done < bar.n:
            bar.reset(total)
        bar.update(done - bar.n)

    token = progress_listener.set(advance)
    try:
        yield
    finally:
        progress_listener.reset(token)
        if bar is not None:
            bar.close()
