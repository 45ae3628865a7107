"""The results of a question answering system."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa

from reporter._core.arrays import Bools, Floats, Ints, contiguous
from reporter._core.context import Annotations
from reporter._core.evaluation import Evaluation
from reporter._core.metric import Metric
from reporter._core.presets import Preset
from reporter._core.stats.statistics import Statistics, means
from reporter._core.text.strings import as_lists
from reporter._core.unit import Unit
from reporter._messages import msg, msgn
from reporter._tasks.qa.score.outcomes import Outcome
from reporter._tasks.qa.score.questions import KIND_WORDS, KINDS, question_kinds
from reporter._tasks.qa.score.settings import QASettings

ANSWERS = "truth"
PREDICTION = "prediction"
QUESTION_KIND = "question_kind"

_METRICS = {
    "exact_match": Metric(
        msg("exact match"),
        msg("The share of predictions that equal one of their answers after normalization."),
        msg("exact answers ÷ questions"),
        in_points=True,
    ),
    "f1": Metric(
        "F1",
        msg("The overlap in tokens between a prediction and its closest answer."),
        msg("mean of 2 × shared tokens ÷ (predicted tokens + answer tokens)"),
        in_points=True,
    ),
    "has_answer_exact_match": Metric(
        msg("answerable EM"),
        msg("Exact match on the questions that have an answer."),
        msg("exact answers ÷ answerable questions"),
        in_points=True,
    ),
    "has_answer_f1": Metric(
        msg("answerable F1"),
        msg("F1 on the questions that have an answer."),
        msg("sum of their F1 ÷ answerable questions"),
        in_points=True,
    ),
    "no_answer_exact_match": Metric(
        msg("unanswerable EM"),
        msg("The share of unanswerable questions on which the system gave no answer."),
        msg("right abstentions ÷ unanswerable questions"),
        in_points=True,
    ),
}
_SLICE_WORDS = {
    "answerable": msg("answerable"),
    "no": msg("no"),
    "yes": msg("yes"),
    "answer_length": msg("answer length"),
    "question_word": msg("question word"),
    **KIND_WORDS,
}
_PRESETS = {
    "reading-comprehension": Preset(
        ("exact_match", "f1"),
        msg("Exact match counts answers that are wholly right; F1 gives credit for overlapping spans."),
    ),
}


class QAEvaluation(Evaluation[QASettings]):
    task = "qa"
    unit = Unit(
        msg("question"),
        msg("questions"),
        msgn("{count} question", "{count} questions"),
        msgn("question {names}", "questions {names}"),
    )
    presets = _PRESETS
    settings_type = QASettings
    truth_columns = (ANSWERS,)
    text_columns = (ANSWERS, PREDICTION)
    slice_words = _SLICE_WORDS
    untested_slices = ("answerable", "answer_length")  # they change what it takes to be right

    def statistics(self) -> Sequence[Statistics]:
        scores = self.item_scores
        if not self.settings.unanswerable:
            return [means(scores)]
        return [
            means(scores),
            means({f"has_answer_{key}": values for key, values in scores.items()}, self.answerable),
            means({"no_answer_exact_match": scores["exact_match"]}, ~self.answerable),
        ]

    def own_metric(self, key: str) -> Metric:
        return _METRICS[key]

    def default_headline(self) -> tuple[str, ...]:
        return ("exact_match", "f1")

    def item_columns(self) -> Mapping[str, Any]:
        texts = {ANSWERS: as_lists(self.items[ANSWERS]), PREDICTION: self.items[PREDICTION].to_pandas()}
        return texts | self.item_scores

    def item_quality(self) -> tuple[str, Floats]:
        return "F1", self.column("f1")

    def true_classes(self) -> Bools:
        return ~self.answerable

    def described_settings(self) -> Mapping[str, str]:
        return {"rules": self.settings.rules}

    def natural_slices(self) -> Mapping[str, pa.Array]:
        slices = {}
        if self.settings.unanswerable:
            slices["answerable"] = pa.array(["no", "yes"]).take(self.answerable.astype(np.int8))
        slices["answer_length"] = contiguous(self.items["first_length"])
        if QUESTION_KIND in self.items.column_names:
            slices["question_word"] = pa.array(KINDS).take(contiguous(self.items[QUESTION_KIND]))
        return slices | dict(super().natural_slices())

    def annotated(self, annotations: Annotations) -> Self:
        kinds = {} if annotations.texts is None else {QUESTION_KIND: question_kinds(annotations.texts)}
        return super().annotated(annotations).with_columns(kinds)

    @classmethod
    def made_stackable(cls, evaluations: Sequence[Self]) -> Sequence[Self]:
        found = any(each.settings.unanswerable for each in evaluations)
        return [cls(QASettings(each.settings.rules, found), each.items, each.context) for each in evaluations]

    def own_sample_size(self, key: str) -> float:
        if key.startswith(("has_answer", "no_answer")):
            return int((self.answerable == key.startswith("has_answer")).sum())
        return len(self)

    @cached_property
    def answerable(self) -> Bools:
        return self.column("answerable")

    @cached_property
    def item_scores(self) -> dict[str, Floats]:
        return {"exact_match": self.column("exact").astype(float), "f1": self.column("f1")}

    @cached_property
    def outcomes(self) -> Ints:
        exact, shared = self.column("exact"), self.column("shared")
        covers, fits = shared == self.column("best_length"), shared == self.column("length")
        first_that_holds = {
            Outcome.MISSING: self.column("missing"),
            Outcome.EXACT: exact & self.answerable,
            Outcome.RIGHTLY_ABSTAINED: exact,
            Outcome.WRONGLY_ANSWERED: ~self.answerable,
            Outcome.WRONGLY_ABSTAINED: self.column("abstained"),
            Outcome.NO_OVERLAP: shared == 0,
            Outcome.TOO_LONG: covers & ~fits,
            Outcome.TOO_SHORT: fits & ~covers,
        }
        return np.select(list(first_that_holds.values()), list(first_that_holds), Outcome.OVERLAPPING)
