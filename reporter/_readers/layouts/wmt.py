"""The SGML of NIST and WMT, and WMT's XML: numbered segments in documents, from several authors."""

import html
import re

from reporter._core.errors import InputError
from reporter._messages import msgn, quoted
from reporter._readers.source.files import File
from reporter._readers.table import Table
from reporter._readers.tables.building import file_table
from reporter._readers.tables.headers import Hints

_START = re.compile(rb"(?is)\s*(<[?!].*?>\s*)*+<(mteval|dataset|srcset|refset|tstset|doc)[\s>]")
_KINDS = {"src": "source", "ref": "reference", "hyp": "hypothesis", "tst": "hypothesis"}
_TAG = re.compile(
    r"(?is)<!--.*?-->|<(doc|src|ref|hyp|srcset|refset|tstset|supplemental|seg)(\s[^<>]*?)?(/?)>"
)
_SEGMENT = re.compile(r"(?is)((?:[^<]|<(?!/?seg[\s>]))*+)</seg>")
_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_AUTHORS = ("system", "translator", "sysid", "refid")

Texts = dict[tuple[str, str], dict[str, str]]  # by kind and author, then by the segment's id


def read(file: File, hints: Hints) -> Table | None:
    """A row per segment, whose id also names its document, and a column per author."""
    if not _START.match(file.data) or b"<seg" not in file.data[: 2**16].lower():
        return None
    texts, lines = _segments(file)
    references = [own for (kind, _), own in texts.items() if kind == "reference"]
    ids = [each for each in lines if not references or any(each in own for own in references)]
    if len(ids) < len(lines):
        file.log.assume(
            msgn(
                "{count} segment of {file} has no reference, and was left out.",
                "{count} segments of {file} have no reference, and were left out.",
                len(lines) - len(ids),
                file=file.name,
            )
        )
    headers = []
    for kind, author in texts:
        alike = [each for each in texts if each[0] == kind]
        numbered = f"{kind}{alike.index((kind, author)) + 1}"
        headers.append(kind if len(alike) == 1 else author if kind == "hypothesis" and author else numbered)
    cells = [[own.get(each) for each in ids] for own in texts.values()]
    return file_table(file, [ids, *cells], ["id", *headers], [lines[each] for each in ids])


def _segments(file: File) -> tuple[Texts, dict[str, int]]:
    """The texts, and the line on which each id first appears."""
    text, texts, lines = file.data.decode(), Texts(), dict[str, int]()
    kind: str | None = "text"
    document = author = ""
    line, counted, end = 1, 0, 0
    while tag := _TAG.search(text, end):
        name, end = (tag[1] or "").lower(), tag.end()
        given = {key.lower(): "".join(values) for key, *values in _ATTRIBUTE.findall(tag[2] or "")}
        named = next((given[key] for key in _AUTHORS if key in given), None)
        if name == "doc":
            document, author = given.get("docid", given.get("id", "")), named or author
        elif name and name != "seg":
            kind, author = _KINDS.get(name[:3]), named or ""
        elif name and kind:
            line, counted = line + text.count("\n", counted, end), end
            content = None if tag[3] else _SEGMENT.match(text, end)
            own = texts.setdefault((kind, author), {})
            key = f"{document} › {given.get('id', len(own) + 1)}"
            if key in own or not (tag[3] or content):
                fault = f"segment {quoted(key)} is repeated" if key in own else "<seg> is not closed"
                raise InputError(f"{file.name}, line {line}: {fault}. Mend the file.")
            own[key], end = (_unescaped(content[1]), content.end()) if content else ("", end)
            lines.setdefault(key, line)
    return texts, lines


def _unescaped(text: str) -> str:
    """SGML leaves a bare & alone, so only whole entities are read."""
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text.strip())
