import subprocess
import sys
from pathlib import Path

import pytest
from babel.messages.pofile import read_po


@pytest.fixture(scope="session")
def extracted(tmp_path_factory):
    """The messages that Babel finds in the source."""
    path = tmp_path_factory.mktemp("messages") / "all.pot"
    options = ["-F", "pyproject.toml", "--ignore-dirs", ".*", "-o", path, "."]
    root = Path(__file__).parents[2]
    subprocess.run(
        [sys.executable, "-m", "babel.messages.frontend", "extract", *options], cwd=root, check=True
    )
    with path.open("rb") as stream:
        return read_po(stream)
