"""A file's content, unpacked and decoded, with the format that its name or first bytes declare."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from reporter._core.errors import EmptyInput, InputError
from reporter._readers.log import Log
from reporter._readers.options import FORMATS, FileOptions
from reporter._readers.paths import InputPath, unpacked, unzipped
from reporter._readers.readings import Origin
from reporter._readers.source.text import as_utf8

_EXTENSIONS = {name: name for name in FORMATS if name != "lines"} | {"tab": "tsv", "ndjson": "jsonl"}
_BINARY_STARTS = {b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx", b"\x93NUMPY": "npy"}
_BINARY_FORMATS = ("parquet", "xlsx", "npy")
# Excel's "sep=;" line. Its line end stays, so that the other lines keep their numbers.
_SEPARATOR_HINT = re.compile(rb'"?sep=."?(?=\n)')
_OTHER_PACKINGS = {b"\xfd7zXZ\0": "xz", b"\x28\xb5\x2f\xfd": "zstd", b"BZh91AY&SY": "bzip2"}


@dataclass(frozen=True)
class File:
    name: str  # without its folder, so that reports do not show private paths
    data: bytes  # for text formats, UTF-8 with LF line ends and no byte-order mark
    format: str | None  # None for text whose extension says nothing
    is_stream: bool
    log: Log
    origin: Origin

    def note_format(self, name: str, rows: int) -> None:
        """Record how a file without columns was parsed."""
        self.log.readings.parsed(self.origin, name, rows, {})


def read_file(path: InputPath, role: str, options: FileOptions, log: Log) -> File:
    """Read, unpack and decode a file, and record it in `log` as a source with this role."""
    if options.format is not None and options.format not in FORMATS:
        raise InputError(f"--format {options.format} is unknown. Choose one of {', '.join(FORMATS)}.")
    name = PurePath(path.label).name
    data = path.read()
    origin = role, path.path
    log.source(origin, name, data)
    is_zip = name.lower().endswith(".zip") and data.startswith(b"PK")
    data, inner_name = unzipped(data, path.label) if is_zip else (data, name)
    data = unpacked(data, path.label)
    declared = _binary_format(data, path.label)
    if declared is None:
        data = as_utf8(data, name, options.encoding, log)
        declared = _text_format(inner_name, options.format)
        if declared not in (None, "lines") and (hint := _SEPARATOR_HINT.match(data)):
            data = data[hint.end() :]
    if not data:
        raise EmptyInput(f"{path.label} is empty. Check that it was written completely.")
    return File(name, data, declared, path.is_stream, log, origin)


def _binary_format(data: bytes, label: str) -> str | None:
    for start, packing in _OTHER_PACKINGS.items():
        if data.startswith(start):
            raise InputError(f"{label} is packed with {packing}. Unpack it, or pack it with gzip.")
    if data.startswith(b"PAR1") and (data.endswith(b"PAR1") or b"\0" in data[:256]):
        return "parquet"
    return next((name for start, name in _BINARY_STARTS.items() if data.startswith(start)), None)


def _text_format(name: str, requested: str | None) -> str | None:
    extension = PurePath(name.lower().removesuffix(".gz")).suffix.removeprefix(".")
    declared = _EXTENSIONS.get(extension)
    # One --format serves all files, so it leaves alone those that are plainly of another family.
    if requested is None or (declared in ("json", "jsonl") and requested in ("csv", "tsv")):
        return declared
    return declared if requested in _BINARY_FORMATS and declared else requested
