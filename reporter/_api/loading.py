"""Open a saved result."""

from typing import Any

from reporter._api.comparison import Comparison
from reporter._api.results import result_of
from reporter._core.comparison.contrast import Contrast
from reporter._storage import archive
from reporter._storage.files import PathLike


def load(path: PathLike) -> Any:
    """The result or comparison that `save` wrote. Loading runs no code from the file."""
    subject = archive.load(path)
    return Comparison(subject) if isinstance(subject, Contrast) else result_of(subject)
