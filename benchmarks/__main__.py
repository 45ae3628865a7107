"""Run the named benchmarks, or all of them, and print Markdown tables."""

import argparse
import importlib
import os
import pkgutil
import platform
from pathlib import Path

from reporter._core.chunks import thread_count

_SUPPORT = {"__main__", "harness", "prose", "workloads"}


def main() -> None:
    names = [
        each.name for each in pkgutil.iter_modules([str(Path(__file__).parent)]) if each.name not in _SUPPORT
    ]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(names)}")
    parser.add_argument("--scale", type=float, default=1.0, help="multiply input sizes, for a quick trial")
    options = parser.parse_args()
    if unknown := set(options.names) - set(names):
        parser.error(f"unknown benchmark {unknown.pop()!r}; choose from {', '.join(names)}")
    print(f"Python {platform.python_version()} on {platform.platform()}, ", end="")
    print(f"{thread_count()} of {os.cpu_count()} cores.\n", flush=True)
    for name in options.names or names:
        importlib.import_module(f"benchmarks.{name}").run(options.scale)


if __name__ == "__main__":
    main()
