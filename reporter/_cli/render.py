"""`reporter render`: reports from saved results."""

from typing import Annotated, Any

import typer

from reporter._cli.naming import system_names
from reporter._cli.options import Review, comparison_option
from reporter._cli.runner import check_request, compared, present
from reporter._core.errors import InputError


def render(
    saved: Annotated[list[str], typer.Argument(metavar="SAVED", help="Files written by -o FILE.result.")],
    *,
    compare: Annotated[
        bool, comparison_option("Compare the saved results, instead of giving each a chapter.", "--compare")
    ] = False,
    review: Review,
) -> None:
    """One report from saved results and comparisons of any tasks.

    Example: reporter render intents.result search.result --title "Weekly review" -o review.pdf
    """
    from reporter._api.comparison import Comparison
    from reporter._api.loading import load

    check_request(review, saved)
    names = system_names(saved, review.name)
    items: list[Any] = [load(path) for path in saved]
    holds_comparison = any(isinstance(item, Comparison) for item in items)
    if compare or review.baseline is not None or (review.fail_on_regression and not holds_comparison):
        if holds_comparison or len(items) < 2:
            raise InputError(
                "A new comparison needs two or more saved results of single systems. Name those."
            )
        own = [item.name for item in items]
        distinct = all(own) and len(set(own)) == len(own)
        present([compared(items, own if distinct and not review.name else names, review)], review)
    else:
        present(items, review, names if len(items) > 1 or review.name else None)
