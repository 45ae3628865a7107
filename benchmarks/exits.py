"""Exit statuses of many short commands at once. Under load, a thread that outlives its work can abort one."""

import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.harness import print_table

_RUNS = 2_000
_AT_ONCE = 4


def run(scale: float) -> None:
    line = [str(Path(sys.executable).with_name("reporter")), "classification", "t.csv", "p.csv", "--json"]
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(_AT_ONCE) as pool:
        Path(name, "t.csv").write_text("id,label\n1,cat\n2,dog\n3,cat\n")
        Path(name, "p.csv").write_text("id,prediction\n1,cat\n2,dog\n3,dog\n")

        def status(_: int) -> int:
            return subprocess.run(line, cwd=name, stdout=subprocess.DEVNULL, check=False).returncode

        counts = Counter(pool.map(status, range(max(1, round(_RUNS * scale)))))
    rows = [[str(code), f"{count:,}"] for code, count in sorted(counts.items())]
    print_table(f"Exits, {_AT_ONCE} commands at a time", ["Status", "Runs"], rows)
    if set(counts) != {0}:
        sys.exit("Some commands did not exit cleanly.")
