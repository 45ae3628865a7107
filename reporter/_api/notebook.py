"""Export a report as a notebook that loads saved results lying beside it."""

from collections.abc import Iterator
from typing import Any

from reporter._api.comparison import Comparison
from reporter._api.loading import load
from reporter._api.report import Report
from reporter._api.results import ClassificationResult, GenerationResult, RankingResult, Result
from reporter._core.slices import chosen
from reporter._render.notebook import Code, NotebookCell, Prose, Title, render_notebook
from reporter._storage.files import PathLike, writable, write_whole

_TABLES: dict[type, dict[str, str]] = {
    ClassificationResult: {"per_class": "Scores by class"},
    RankingResult: {"rank_histogram": "Where the first relevant result lands"},
    GenerationResult: {"per_ngram": "Matches by n-gram order"},
    Comparison: {"table": "Every score against the baseline"},
}


def write_notebook(report: Report, path: PathLike) -> None:
    target = writable(path)
    several = len(report._items) > 1
    shows_text = report._review.layout.examples > 0
    items, loading = {}, []
    for number, item in enumerate(report._items, 1):
        variable = ("comparison" if isinstance(item, Comparison) else "result") + f"_{number}" * several
        # Not plain NAME.result, which may be a file that the user saved.
        saved = target.with_name(f"{target.stem}.notebook{f'-{number}' * several}.result")
        item.save(saved, texts=shows_text)
        items[variable] = load(saved)  # so that the outputs are those of running the cells
        loading.append(f"{variable} = reporter.load({saved.name!r})")
    titled = [f"{title!r}: {name}" for title, name in zip(report._review.chapter_titles, items, strict=False)]
    members = f"{{{', '.join(titled)}}}" if titled else f"[{', '.join(items)}]"
    arguments = [members, *(f"{name}={value!r}" for name, value in report._options.items())]
    document = Report(report._holding(list(items.values())), **report._options)._document({})
    cells: list[NotebookCell] = [
        Title(document.heading.title),
        Prose("To run this notebook, keep it in one folder with the .result files that it loads."),
        Code("\n".join(["import reporter", "", *loading])),
        Code(f"reporter.Report({', '.join(arguments)})", document),
    ]
    for variable, item in items.items():
        cells += _tables(variable, item, report, f" ({variable})" * several)
    write_whole(target, render_notebook(cells))


def _tables(variable: str, item: Any, report: Report, suffix: str) -> Iterator[NotebookCell]:
    layout = report._review.layout
    for method, title in _TABLES.get(type(item), {}).items():
        yield from (Title(title + suffix, 2), Code(f"{variable}.{method}()", getattr(item, method)()))
    subject = item._analysis if isinstance(item, Result) else item._contrast
    for slicing in chosen(subject.slicings, layout.by or ()):
        yield Title(f"By {slicing.title}{suffix}", 2)
        yield Code(f"{variable}.by({slicing.column!r})", item.by(slicing.column))
    if layout.examples:
        yield from (
            Title("Items" + suffix, 2),
            Code(f"{variable}.per_item().head(10)", item.per_item().head(10)),
        )
    yield Title("Explore" + suffix, 2)
    yield Prose("The explorer appears when this cell is run.")
    yield Code(f"{variable}.widget()")
