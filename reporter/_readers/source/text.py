"""Text in any usual encoding and with any line ends, as UTF-8 with LF."""

import codecs
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter._core.errors import InputError
from reporter._readers.log import Log

HEAD_ROWS = 200
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_SAMPLE_BYTES = 2**18
_HIGH_BYTE = re.compile(rb"[\x80-\xff]")
_GBK_PAIR = re.compile(rb"[\x81-\xfe][\x30-\xfe]")


def as_utf8(data: bytes, label: str, encoding: str | None, log: Log) -> bytes:
    """A byte-order mark outranks `encoding`, since one flag serves all the files of a command."""
    marked = next((name for mark, name in _MARKS.items() if data.startswith(mark)), None)
    if encoding is not None:
        _check_name(encoding)
    if marked is None and b"\0" in data[:_SAMPLE_BYTES]:
        marked = _unmarked_utf16(data) or _despite_zeros(data, label, encoding)
    if marked in (None, "utf-8") and _is_utf8(data):
        if marked is None and encoding is not None and not data.isascii():
            _note_unused(encoding, label, log)
    else:
        data = _decoded(data, label, marked or encoding or _guess(data, label, log)).encode(errors="replace")
    return _with_line_feeds(data.removeprefix(codecs.BOM_UTF8))


def as_one_value(data: bytes | memoryview) -> pa.Array:
    """The bytes as an Arrow array of length 1, without a copy."""
    offsets = pa.py_buffer(np.array([0, len(data)], dtype=np.int64))
    return pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, pa.py_buffer(data)])


def _is_utf8(data: bytes) -> bool:
    try:
        as_one_value(data).cast(pa.large_string())
    except pa.ArrowInvalid:
        return False
    return True


def _check_name(encoding: str) -> None:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise InputError(
            f"--encoding {encoding} is unknown. Use a name such as utf-8, gbk or cp1252."
        ) from None


def _note_unused(encoding: str, label: str, log: Log) -> None:
    if not codecs.lookup(encoding).name.startswith("utf-8"):
        log.assume(
            f"{label} was read as UTF-8.", f"It is valid UTF-8, so --encoding {encoding} was not used."
        )


def _decoded(data: bytes, label: str, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeError as problem:
        line = data.count(b"\n", 0, getattr(problem, "start", 0)) + 1
        raise InputError(
            f"{label}, line {line}: the bytes are not valid {encoding}. "
            "Mend that line, or name the file's encoding with --encoding."
        ) from None


def _unmarked_utf16(data: bytes) -> str | None:
    sample = data[: min(len(data), _SAMPLE_BYTES) // 2 * 2]
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    for name, high, low in (("utf-16-le", odd, even), ("utf-16-be", even, odd)):
        text = sample.decode(name, errors="replace")
        has_lines = text.count("\n") * 4 > sample.count(b"\n") or text.isascii()
        if high > low and has_lines and "\0" not in text and "\ufffd" not in text[:-1] and len(data) % 2 == 0:
            return name
    return None


def _despite_zeros(data: bytes, label: str, encoding: str | None) -> str:
    """Fixed-width exports and models leave the odd zero byte in text; binary files are full of them."""
    if encoding is not None:
        return encoding
    if _is_utf8(data) and data.count(0) <= 0.2 * len(data):
        return "utf-8"
    line = data.count(b"\n", 0, data.index(0)) + 1
    raise InputError(
        f"{label} does not look like text: line {line} holds a zero byte. "
        "Save it as CSV, JSON, Parquet or plain text, or name its encoding with --encoding."
    )


def _guess(data: bytes, label: str, log: Log) -> str:
    first = _HIGH_BYTE.search(data)
    start = max(0, first.start() - 64) if first else 0
    sample = data[start : start + _SAMPLE_BYTES]
    if _is_damaged_utf8(sample):
        return "utf-8"
    if _is_gbk(sample):
        encoding, name = "gb18030", "GBK"
    elif _is_western(sample):
        encoding, name = "cp1252", "Windows-1252"
    else:
        from charset_normalizer import from_bytes

        best = from_bytes(sample.rpartition(b"\n")[0] or sample).best()
        if best is None or best.encoding not in ("gb18030", "gbk", "gb2312"):
            hint = f", perhaps --encoding {best.encoding}" if best else " with --encoding"
            raise InputError(f"{label} is not UTF-8, GBK or Windows-1252. Name its encoding{hint}.")
        encoding, name = "gb18030", "GBK"
    log.assume(
        f"{label} was read as {name}.", "If its letters look wrong, pass --encoding.", encoding=encoding
    )
    return encoding


def _is_damaged_utf8(sample: bytes) -> bool:
    text = sample.decode(errors="replace")
    broken = text.count("\ufffd")
    # Two-byte sequences also arise by chance in GBK, so a clear majority is needed.
    return len(text) - len(text.encode("ascii", errors="ignore")) - broken >= 3 * broken


def _is_gbk(sample: bytes) -> bool:
    """Nearly all Chinese text is punctuation and the common characters, whose first bytes are B0 to D7."""
    pairs = _GBK_PAIR.findall(sample)
    common = [
        pair for pair in pairs if pair[1] >= 0xA1 and (0xB0 <= pair[0] <= 0xD7 or 0xA1 <= pair[0] <= 0xA3)
    ]
    korean = len(set(common)) > 20 and max(common)[0] <= 0xC8
    whole = sample.decode("gb18030", errors="replace").count("\ufffd") <= (len(sample) == _SAMPLE_BYTES)
    return whole and len(common) > 0.7 * len(pairs) and not korean


def _is_western(sample: bytes) -> bool:
    """In Latin scripts, accented letters stand alone or in pairs among ASCII ones."""
    runs = re.findall(rb"[\x80-\xff]+", sample)
    crowded = sum(len(run) for run in runs if len(run) > 2)
    return crowded < 0.2 * sum(map(len, runs)) and "\ufffd" not in sample.decode("cp1252", errors="replace")


def _with_line_feeds(data: bytes) -> bytes:
    """A lone CR ends a line only in a file that has no LF."""
    if data.endswith(b"\x1a"):
        data = data[:-1]
    if b"\r" not in data:
        return data
    if b"\n" not in data:
        return data.replace(b"\r", b"\n")
    return data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").removesuffix(b"\r")


def split_lines(data: bytes) -> pa.Array:
    """Only LF ends a line, and the last line needs none."""
    content = memoryview(data)[: len(data) - data.endswith(b"\n")]
    return pc.split_pattern(as_one_value(content), b"\n").flatten().view(pa.large_string())


def head_of(data: bytes) -> str:
    end = 0
    for _ in range(HEAD_ROWS):
        end = data.find(b"\n", end) + 1
        if not end:
            return data.decode()
    return data[:end].decode()
