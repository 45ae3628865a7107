"""The cells of a workbook that calamine reads as empty: errors, and formulas that were never computed."""

import io
import re
import zipfile
from collections.abc import Iterator
from functools import reduce
from xml.etree import ElementTree

_SUSPECT = re.compile(rb"""\bt=["']e["']|<(\w+:)?f[ >/]""")
UNCOMPUTED = "=?"


def faulty_cells(data: bytes, title: str) -> Iterator[tuple[int, int, str]]:
    """Each one's row and column from 0, with its error such as #N/A, or else `UNCOMPUTED`."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        content = _sheet_content(archive, title)
    if not _SUSPECT.search(content):
        return
    for _, cell in ElementTree.iterparse(io.BytesIO(content)):
        if cell.tag.endswith("}row"):
            cell.clear()
        elif cell.tag.endswith("}c") and (place := re.fullmatch(r"([A-Z]{1,3})(\d+)", cell.get("r", ""))):
            value, kind = cell.findtext("{*}v"), cell.get("t")
            # A formula that gives an empty string has the type "str".
            if kind == "e" or (cell.find("{*}f") is not None and not value and kind != "str"):
                yield int(place[2]) - 1, column_number(place[1].encode()) - 1, value or UNCOMPUTED


def column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - 64, letters, 0)


def _sheet_content(archive: zipfile.ZipFile, title: str) -> bytes:
    if "xl/workbook.xml" not in archive.namelist():
        return b""
    book, links = (
        ElementTree.fromstring(archive.read(f"xl/{name}"))
        for name in ("workbook.xml", "_rels/workbook.xml.rels")
    )
    sheet = next(each for each in book.iterfind(".//{*}sheet") if each.get("name") == title)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return archive.read("xl/" + target.removeprefix("/").removeprefix("xl/"))
