from pathlib import Path

import pytest

from tests.support.reading import Folder

CORPORA = Path(__file__).resolve().parents[2] / "shared" / "corpora"


@pytest.fixture(scope="session")
def corpora():
    if not CORPORA.is_dir():
        pytest.skip("the public corpora are not beside this checkout")
    return CORPORA


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)
