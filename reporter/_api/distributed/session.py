"""The command line's connection to a scheduler."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from reporter._core.errors import InputError

CONNECT_SECONDS = 10


@contextmanager
def connected(address: str | None) -> Iterator[None]:
    """Without an address, the work goes to Dask's threads on this machine."""
    if not all(find_spec(package) for package in ("dask", "distributed")):
        raise InputError(
            "A folder or glob of parts, and --scheduler, need Dask. Install it with "
            "pip install 'eval-reporter[dask]', or name single files."
        )
    if address is None:
        yield
        return
    from distributed import Client, KilledWorker

    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except OSError:
        raise InputError(
            f"No Dask scheduler answered at {address} (--scheduler) in {CONNECT_SECONDS} seconds. Check "
            "the address and that the scheduler is running, or leave it out to work on this machine."
        ) from None
    except (ValueError, TypeError):
        raise InputError(
            f"--scheduler {address} is not a scheduler's address. Give one such as tcp://HOST:8786."
        ) from None
    with client:
        if not client.nthreads():
            print(f"Waiting for a worker to join the scheduler at {address}.", file=sys.stderr)
        try:
            yield
        except KilledWorker:
            raise InputError(
                "Workers died again and again on one part, which most often means that it does not fit in "
                "their memory. Write smaller parts, or give the workers more."
            ) from None
