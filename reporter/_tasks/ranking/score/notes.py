"""Findings about queries that have no row, so they are made while scoring."""

import numpy as np
import pyarrow as pa

from reporter._core.arrays import Ints
from reporter._core.findings import EVIDENCE_LIMIT, Observation
from reporter._core.wording import agreeing, counted, listed, quoted
from reporter._tasks.ranking.checks.phrases import lacking_relevant, named
from reporter._tasks.ranking.score.evaluation import RankingEvaluation


def unjudged_queries(queries: pa.Array, in_run: int) -> Observation:
    count, ids = len(queries), queries[:EVIDENCE_LIMIT].to_pylist()
    return Observation(
        "unjudged-queries",
        "info",
        f"{count:,} of the run’s {counted(in_run, 'query')} {agreeing(count, 'has', 'have')} no judgments.",
        f"{agreeing(count, 'It is', 'They are')} left out of every score: "
        f"{listed([quoted(query) for query in ids], total=count)}. Check that these are the judgments for "
        "this run.",
        {"count": count, "run_queries": in_run, "queries": ids},
        stake=0.05 * count / in_run,
    )


def dropped_queries(whole: RankingEvaluation, rows: Ints) -> Observation:
    count = len(rows)
    with_them = whole.hits.mean("map")
    without = float(np.delete(whole.hits.score("map"), rows).mean())
    show = whole.metric("map").show
    return Observation(
        "no-relevant",
        "info",
        f"The scores leave out {counted(count, 'query')} with no {lacking_relevant(whole)}.",
        f"Counting {named(whole, rows)} as 0 would lower MAP from {show(without)} to {show(with_them)}. "
        "Check that any figure you compare with leaves such queries out too.",
        {"count": count, "queries": whole.evidence_ids(rows), "dropped": True, "map_with": with_them},
        stake=without - with_them,
    )
