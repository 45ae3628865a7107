import json
from pathlib import Path

import pytest

from reporter._cli.main import main


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run a command on some files. It gives the JSON, or else the error."""
    monkeypatch.chdir(tmp_path)

    def run(line, files=None):
        for name, text in (files or {}).items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text, encoding="utf-8")
        with pytest.raises(SystemExit) as stop:
            main([*map(str, line.split() if isinstance(line, str) else line), "--json"])
        printed = capsys.readouterr()
        return " ".join(printed.err.split()) if stop.value.code else json.loads(printed.out)

    return run
