"""Which command reads which layout, for the error that a file of the wrong kind gets."""

from collections.abc import Iterator
from contextlib import contextmanager

from reporter._core.errors import InputError
from reporter._readers.log import Log

# By the names in the registry. The first command is the usual one.
_COMMANDS = {
    "SQuAD": ("qa", "generation"),
    "MRQA": ("qa", "generation"),
    "CoQA": ("qa", "generation"),
    "CoNLL": ("tagging",),
    "TREC": ("ranking", "candidates"),
    "WMT": ("generation",),
    "fairseq": ("generation",),
    "fastText": ("classification",),
}


def reader_of(file: str, layout: str) -> str:
    return f"{file} has the layout of {layout}, which “reporter {_COMMANDS[layout][0]}” reads."


@contextmanager
def pointing_elsewhere(command: str, log: Log) -> Iterator[None]:
    """If the truth or the predictions suit another command, that is the likeliest cause of any error."""
    try:
        yield
    except InputError as problem:
        for source in log.context(None, None).sources:
            layout = source.reading.format if source.reading else ""
            is_scored = source.role not in ("texts", "metadata", "documents")
            if is_scored and command not in _COMMANDS.get(layout, [command]):
                raise InputError(f"{reader_of(source.name, layout)} Here it fails: {problem}") from None
        raise
