"""The language in which messages are rendered. English is the templates themselves."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from gettext import NullTranslations

ENGLISH = NullTranslations()
active: ContextVar[NullTranslations] = ContextVar("catalogue", default=ENGLISH)


@contextmanager
def translated(catalogue: NullTranslations) -> Iterator[None]:
    """Render every message inside the block through this catalogue."""
    token = active.set(catalogue)
    try:
        yield
    finally:
        active.reset(token)
