"""Systems' names from their files' paths."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from pathlib import PurePath

from reporter._core.errors import InputError
from reporter._core.wording import counted

_EXTENSION = re.compile(
    r"(\.(csv|tsv|tab|txt|jsonl?|ndjson|parquet|xlsx|npy|run|trec|conll|bio|bmes|result))?(\.gz|\.zip)?$",
    re.IGNORECASE,
)
_SEPARATORS = "/._- "


def system_names(paths: Sequence[str], given: Sequence[str] | None) -> list[str]:
    if given:
        if len(given) != len(paths):
            raise InputError(
                f"--name was given {counted(len(given), 'time')} for {counted(len(paths), 'system')}. "
                "Give it once for each, in the order of the files."
            )
        if len(set(given)) < len(given):
            raise InputError("Two systems have the same name. Give each its own with --name.")
        return list(given)
    stems = [_stem(path) for path in paths]
    names = _differing_parts(stems) if len(set(stems)) > 1 else [stem.rpartition("/")[2] for stem in stems]
    if len(set(names)) < len(set(paths)):
        names = [PurePath(path).as_posix() for path in paths]
    seen: Counter[str] = Counter()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return [name.encode(errors="replace").decode() for name in numbered]


def _stem(path: str) -> str:
    if path == "-":
        return "stdin"
    return _EXTENSION.sub("", PurePath(path).as_posix()) or path


def _shared_length(words: list[list[str]]) -> int:
    return len(list(takewhile(lambda alike: len(set(alike)) == 1, zip(*words, strict=False))))


def _differing_parts(stems: list[str]) -> list[str]:
    words = [re.findall(r"[^/._\- ]+(?:(?<=\d)\.\d+)?|.", stem) for stem in stems]
    start = _shared_length(words)
    end = _shared_length([parts[start:][::-1] for parts in words])

    def names() -> list[str]:
        return ["".join(parts[start : len(parts) - end]).strip(_SEPARATORS) for parts in words]

    # "Online-W" and "run-2" say more than "W" and "2", and a name cannot be empty.
    while start and (
        not all(names()) or any(len(name) < 2 or not re.search(r"[^\W\d]", name) for name in names())
    ):
        if all(names()) and words[0][start - 1] == "/":
            break
        start -= 1
    found = names() if all(names()) else stems
    files = [name.rpartition("/")[2] for name in found]
    return files if len(set(files)) == len(set(found)) else found
