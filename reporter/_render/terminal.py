"""A report as text for a console."""

import io
import shutil
import sys
from collections.abc import Iterator

from rich import box
from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.table import Table as RichTable
from rich.text import Text as RichText

from reporter._document.blocks import Bullets, Callout, Cell, Document, Notes, Number, Paragraph, Table, Text
from reporter._document.charts import Tone
from reporter._render.characters import one_line, visible
from reporter._render.linear import Part, Title, parts, pieces

WIDTH = 100
NARROWEST_TEXT = 16

_TONES: dict[Tone | None, str] = {"good": "dodger_blue1", "bad": "dark_orange3", "neutral": "", None: ""}
_SIGNS: dict[Tone, str] = {"good": "+", "bad": "!", "neutral": "·"}
_STYLES = {"strong": "bold", "muted": "dim", "missing": "underline", "extra": "italic", "clipped": "strike"}
_ASCII = str.maketrans("−–—·×÷▲▼“”‘’…≥≤→─•Δ", "---|x/+-\"\"''~><>-*d")


def render_text(document: Document) -> str:
    return _written(document, WIDTH, coloured=False).rstrip("\n")


def print_document(document: Document) -> None:
    screen = Console(force_jupyter=False)
    columns = min(shutil.get_terminal_size().columns, WIDTH + 20) if screen.is_terminal else WIDTH
    coloured = screen.color_system is not None and not screen.no_color and not screen.legacy_windows
    text = _written(document, columns, coloured=coloured)
    try:
        text.encode(screen.encoding)
    except UnicodeEncodeError:
        text = text.translate(_ASCII).encode(screen.encoding, "backslashreplace").decode(screen.encoding)
    sys.stdout.write(text)


def _written(document: Document, columns: int, *, coloured: bool) -> str:
    target = io.StringIO()
    console = Console(
        file=target,
        width=columns,
        color_system="256" if coloured else None,
        force_terminal=coloured,
        force_jupyter=False,
        legacy_windows=False,
    )
    previous: Part | None = None
    for part in parts(document):
        if previous is not None and not (isinstance(previous, Title) or isinstance(part, Bullets)):
            console.print()
        for renderable in _renderables(part, columns):
            console.print(renderable, crop=False)
        previous = part
    return "".join(line.rstrip() + "\n" for line in target.getvalue().splitlines())


def _renderables(part: Part, columns: int) -> Iterator[RenderableType]:
    match part:
        case Title():
            yield _text(part.text, "bold")
        case Paragraph():
            yield _text(part.text, "dim" if part.muted else "")
        case Notes():
            yield RichText(visible(part.markdown).strip())
        case Bullets():
            yield from (_hanging(RichText("•"), _text(item)) for item in part.items)
        case Callout():
            message = RichText(" ").join([_text(part.lead, f"bold {_TONES[part.tone]}"), _text(part.detail)])
            yield _hanging(RichText(_SIGNS[part.tone], f"bold {_TONES[part.tone]}"), message)
        case Table():
            yield _table(part, columns)
            if part.caption:
                yield _text(part.caption, "dim")


def _hanging(sign: RichText, text: RichText) -> RichTable:
    grid = RichTable.grid(padding=(0, 1))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    grid.add_row(sign, text)
    return grid


def _table(table: Table, columns: int) -> RichTable:
    marked = [
        any(isinstance(row[i], Number) and row[i].mark for row in table.rows)
        for i in range(len(table.columns))
    ]  # type: ignore[union-attr]
    rows = [[_cell(cell, marked[i]) for i, cell in enumerate(row)] for row in table.rows]
    titles = [one_line(column.title) for column in table.columns]
    body = [max((row[i].cell_len for row in rows), default=1) for i in range(len(titles))]
    widths = [max(cells, cell_len(title)) for cells, title in zip(body, titles, strict=True)]
    # Words wrap, but a number is never cut: a table that still does not fit runs past the edge.
    floors = [
        max(
            cells if column.numeric else min(cells, NARROWEST_TEXT), min(_longest_word(title), NARROWEST_TEXT)
        )
        for column, cells, title in zip(table.columns, body, titles, strict=True)
    ]
    gaps = 2 * (len(widths) - 1)
    while sum(widths) + gaps > columns and widths != floors:
        widths[max(range(len(widths)), key=lambda i: widths[i] - floors[i])] -= 1
    drawn = RichTable(
        box=box.SIMPLE_HEAD,
        show_edge=False,
        padding=(0, 1, 0, 0),
        pad_edge=False,
        header_style="dim",
        border_style="dim",
        width=sum(widths) + gaps,
    )
    for column, title, size in zip(table.columns, titles, widths, strict=True):
        justify = "right" if column.numeric else "left"
        drawn.add_column(RichText(title), justify=justify, overflow="fold", width=size)  # type: ignore[arg-type]
    for row in rows:
        drawn.add_row(*row)
    return drawn


def _longest_word(text: str) -> int:
    return max(map(cell_len, text.split()), default=1)


def _cell(cell: Cell, marked: bool) -> RichText:
    if not isinstance(cell, Number):
        return _text(cell)
    style = ("bold " if cell.strong else "") + (_TONES[cell.tone] if cell.bar is None else "")
    # A no-break space survives right-alignment, and keeps unmarked digits in line.
    return RichText(one_line(cell.shown + (cell.mark or "\xa0" * marked)), style.strip())


def _text(text: Text, style: str = "") -> RichText:
    line = RichText(style=style.strip())
    for piece in pieces(text):
        if isinstance(piece, str):
            line.append(one_line(piece))
        elif piece.style == "superscript":
            line.append(f"^({one_line(piece.text)})")
        else:
            line.append(one_line(piece.text), _STYLES.get(piece.style))
    return line
