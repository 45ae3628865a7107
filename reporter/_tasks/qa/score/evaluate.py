"""Score answers to questions."""

from collections.abc import Callable
from difflib import SequenceMatcher
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter._core.arrays import Ints, list_column, offsets_of, to_numpy, unnested
from reporter._core.context import Context
from reporter._core.findings import INPUT_ASSUMPTION, Found, Observation
from reporter._core.text.batches import Batch, Pairing, score_batches
from reporter._core.text.ngrams import matches_per_reference, precision_recall_f
from reporter._core.text.strings import is_blank
from reporter._core.text.tokenizers import tokenize_whitespace
from reporter._core.text.tokens import Tokens
from reporter._messages import msg, msgn
from reporter._tasks.qa.score.evaluation import ANSWERS, PREDICTION, QAEvaluation
from reporter._tasks.qa.score.inputs import QAInput
from reporter._tasks.qa.score.rules import RULES
from reporter._tasks.qa.score.settings import QASettings, answerable


def score(data: QAInput, settings: QASettings) -> QAEvaluation:
    """Score a test set, or one partition of it, with settings that are already resolved."""
    texts, counts = unnested(data.answers)
    has_answer, missing = answerable(data.answers), to_numpy(data.predictions.is_null())
    # The right answer to an unanswerable question is the empty one.
    rows = np.insert(np.arange(len(texts)), offsets_of(counts)[:-1][counts == 0], -1)
    padded = list_column(texts.take(pa.array(rows, mask=rows < 0)).fill_null(""), np.maximum(counts, 1))
    scored = score_batches(
        partial(_question_columns, name=settings.rules), padded, data.predictions.fill_null("")
    )
    for name in ("exact", "f1", "abstained"):
        scored[name] = pa.array(to_numpy(scored[name]) * ~missing)
    columns = {
        ANSWERS: data.answers,
        PREDICTION: data.predictions,
        "answerable": has_answer,
        "missing": missing,
    }
    context = Context(notes=_blank_answer_notes(int((~has_answer & (counts > 0)).sum())))
    return QAEvaluation(settings, pa.table(columns | scored), context).annotated(data.annotations)


def _question_columns(batch: Batch, name: str) -> dict[str, Any]:
    rules, pairing = RULES[name], batch.pairing
    items, owner = pairing.items, pairing.owner
    normalized = _mapped(batch.texts, rules.normalize)
    tokens = tokenize_whitespace(_mapped(normalized, rules.segment) if rules.segment else normalized)
    exact = to_numpy(pc.equal(normalized.take(owner), normalized[items:]))
    shared = matches_per_reference(tokens.ids, tokens.lengths, pairing, 1)[0]
    if rules.contiguous:
        shared = _longest_runs(tokens, pairing, shared, np.flatnonzero((shared > 1) & ~exact))
    predicted, expected = pairing.sides(tokens.lengths)
    f1 = precision_recall_f(shared, predicted, expected)[2]

    blank = is_blank(batch.texts)
    unanswerable = np.logical_and.reduceat(blank[items:], pairing.first)
    all_empty = np.logical_and.reduceat(expected == 0, pairing.first)
    if name == "squad-v2":
        exact = exact & ((expected > 0) | all_empty[owner])
    f1[exact & (unanswerable[owner] | (name == "squad-v2"))] = 1
    best = pairing.best(f1 + exact)
    vanished = (tokens.lengths == 0) & ~blank
    counts = {
        "best_answer": best - pairing.first,
        "shared": shared[best],
        "length": tokens.lengths[:items],
        "best_length": expected[best],
        "first_length": expected[pairing.first],
    }
    return {name: values.astype(np.int32) for name, values in counts.items()} | {
        "exact": np.logical_or.reduceat(exact, pairing.first),
        "f1": np.maximum.reduceat(f1, pairing.first),
        "abstained": tokens.lengths[:items] == 0,
        "answer_vanished": np.logical_or.reduceat(vanished[items:], pairing.first),
        "all_answers_vanished": all_empty & ~unanswerable,
        "prediction_vanished": vanished[:items],
    }


def _mapped(texts: pa.Array, function: Callable[[str], str]) -> pa.Array:
    distinct = texts.dictionary_encode()
    return pa.array(map(function, distinct.dictionary.to_pylist()), pa.large_string()).take(distinct.indices)


def _longest_runs(tokens: Tokens, pairing: Pairing, shared: Ints, answers: Ints) -> Ints:
    """The shared counts, replaced for these answers by the longest run of tokens in common."""
    starts, runs = offsets_of(tokens.lengths), shared.copy()
    for answer in answers:
        texts = (pairing.owner[answer], pairing.items + answer)
        ours, theirs = (tokens.ids[starts[text] : starts[text + 1]].tolist() for text in texts)
        runs[answer] = SequenceMatcher(None, ours, theirs, autojunk=False).find_longest_match().size
    return runs


def _blank_answer_notes(count: int) -> tuple[Observation, ...]:
    found = Found(
        msg("A blank answer was read as “unanswerable”."),
        msgn(
            "This concerns {count} question. If the answers were lost, fill them in.",
            "This concerns {count} questions. If the answers were lost, fill them in.",
            count,
        ),
        {"count": count},
    )
    return (INPUT_ASSUMPTION.observed(found),) if count else ()
