"""A classification result: each item's true and predicted classes, and perhaps its scores."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from reporter._core.arrays import Bools, Floats, Ints, matrix_column, offsets_of, ratio
from reporter._core.classification.breakdown import ClassBreakdown
from reporter._core.classification.checks import applicable_checks
from reporter._core.classification.confidence import Confidence
from reporter._core.classification.counts import MEASURES, ClassCounts, size_of_mean, trials
from reporter._core.classification.inputs import Label
from reporter._core.classification.labels import Vocabulary, identity, in_order
from reporter._core.classification.metrics import METRICS
from reporter._core.classification.outcomes import Entries, Outcomes, entries, label_sets
from reporter._core.classification.settings import ClassificationSettings
from reporter._core.evaluation import Evaluation
from reporter._core.findings import Check
from reporter._core.frames import label_index
from reporter._core.metric import Metric
from reporter._core.stats.statistics import Statistics, means

TRUTH = "truth"
PREDICTION = "prediction"
SCORES = "scores"
_MOST_DENSE_CLASSES = 4096


class ClassificationEvaluation(Evaluation[ClassificationSettings]):
    task = "classification"
    unit = "example"
    settings_type = ClassificationSettings
    truth_columns = (TRUTH,)

    # Classes

    @cached_property
    def code_of(self) -> dict[Label, int]:
        return {label: code for code, label in enumerate(self.settings.classes)}

    @cached_property
    def names(self) -> list[Label]:
        """By code: the class's name if it was given one, else its label."""
        given = {identity(label): name for label, name in self.settings.names}
        return [given.get(identity(label), label) if given else label for label in self.settings.classes]

    @property
    def positive(self) -> int | None:
        return None if self.settings.positive is None else self.code_of[self.settings.positive]

    def _codes(self, labels: Sequence[Label]) -> Ints:
        return np.array([self.code_of[label] for label in labels], dtype=np.int64)

    def _mask(self, labels: Sequence[Label]) -> Bools:
        return np.bincount(self._codes(labels), minlength=len(self.code_of)) > 0

    @cached_property
    def _chosen(self) -> Bools | None:
        return None if self.settings.labels is None else self._mask(self.settings.labels)

    @cached_property
    def present(self) -> Ints:
        """The classes that occur or are columns of an indicator matrix."""
        return np.flatnonzero(self.outcomes.totals.any(axis=0) | self._mask(self.settings.declared))

    # Breakdowns

    @cached_property
    def outcomes(self) -> Outcomes:
        return Outcomes(
            entries(self.items[TRUTH]), entries(self.items[PREDICTION]), len(self), len(self.code_of)
        )

    @cached_property
    def breakdown(self) -> ClassBreakdown:
        codes = self.present if self.settings.labels is None else self._codes(self.settings.labels)
        return ClassBreakdown(codes, *self.outcomes.totals[:, codes])

    @cached_property
    def confidence(self) -> Confidence | None:
        if not self.settings.scored:
            return None
        scores, scored = self.column(SCORES), self._codes(self.settings.scored)
        column_of = np.full(len(self.code_of), -1)
        column_of[scored] = np.arange(len(scored))
        columns = column_of[self.outcomes.truth.codes]
        truth = np.zeros(scores.shape, dtype=bool)
        truth[self.outcomes.row_numbers(self.outcomes.truth)[columns >= 0], columns[columns >= 0]] = True
        multilabel = self.settings.multilabel
        if self.positive is not None and len(scored) <= 2 and not multilabel:
            ranked = np.flatnonzero(scored == self.positive)
        else:
            ranked = np.arange(len(scored)) if self._chosen is None else np.flatnonzero(self._chosen[scored])
        return Confidence(scores, truth, ranked, self.settings.probabilities, multilabel or len(scored) == 1)

    @cached_property
    def mistakes(self) -> Ints:
        """The wrong items, the most confident first where there are scores."""
        rows = np.flatnonzero(~self.outcomes.correct)
        if not self.confidence:
            return rows
        scores, truth = self.confidence.scores[rows], self.confidence.truth[rows]
        if self.confidence.independent:
            boundary = 0.5 if self.settings.threshold is None else self.settings.threshold
            margin = np.where(truth, boundary - scores, scores - boundary).max(axis=1)
        else:
            margin = scores.max(axis=1) - (scores * truth).sum(axis=1)
        return rows[np.argsort(-margin, kind="stable")]

    @cached_property
    def item_f1(self) -> Floats:
        hits, true, given = (self.outcomes.per_item(side, self._chosen) for side in self.outcomes.tallied)
        return ratio(2 * hits, true + given)

    def _index(self, codes: Ints, name: str) -> pd.Index:
        return label_index([self.names[code] for code in codes], name)

    def per_class(self) -> pd.DataFrame:
        each = self.breakdown
        columns = {
            "support": each.support,
            "predicted": each.predicted,
            "tp": each.tp,
            "fp": each.predicted - each.tp,
            "fn": each.support - each.tp,
            "tn": len(self) - each.support - each.predicted + each.tp,
            "precision": each.precision,
            "recall": each.recall,
            "f1": each.f1,
            "gap_share": each.gap_share,
        }
        return pd.DataFrame(columns, index=self._index(each.codes, "label"), copy=True)

    def confusion_counts(self, codes: Ints) -> Ints:
        """A square matrix over the given classes; rows are truth."""
        rows, columns, counts = self._confusion_cells(codes)
        matrix = np.zeros((len(codes), len(codes)), dtype=np.int64)
        matrix[rows, columns] = counts
        return matrix

    def _confusion_cells(self, codes: Ints) -> tuple[Ints, Ints, Ints]:
        place = np.full(len(self.code_of), -1)
        place[codes] = diagonal = np.arange(len(codes))
        truth, prediction, counts = self.outcomes.confusions
        shown = (place[truth] >= 0) & (place[prediction] >= 0)
        return (
            np.append(diagonal, place[truth][shown]),
            np.append(diagonal, place[prediction][shown]),
            np.append(self.outcomes.totals[0, codes], counts[shown]),
        )

    def confusion(self) -> pd.DataFrame:
        codes = self.breakdown.codes
        index, header = self._index(codes, "truth"), self._index(codes, "prediction")
        if len(codes) <= _MOST_DENSE_CLASSES:
            return pd.DataFrame(self.confusion_counts(codes), index=index, columns=header)
        rows, columns, counts = self._confusion_cells(codes)
        sparse = {}
        for column, cells in pd.Series(columns).groupby(columns).indices.items():
            dense = np.zeros(len(codes), dtype=np.int32)
            dense[rows[cells]] = counts[cells]
            sparse[column] = pd.arrays.SparseArray(dense, fill_value=0)
        return pd.DataFrame(sparse, index=index).set_axis(header, axis=1)

    # What every task defines

    def statistics(self) -> Sequence[Statistics]:
        parts: list[Statistics] = [
            ClassCounts(self.outcomes, self._chosen, self._mask(self.settings.declared), self.positive)
        ]
        if self.settings.multilabel:
            parts.append(means({"samples_f1": self.item_f1}))
        return parts + (self.confidence.statistics() if self.confidence else [])

    def metric(self, key: str) -> Metric:
        if key == "accuracy" and self.settings.multilabel:
            return replace(METRICS[key], label="Subset accuracy")
        return METRICS[key]

    def default_headline(self) -> tuple[str, ...]:
        if self.settings.multilabel:
            return ("micro_f1", "macro_f1", "samples_f1", "accuracy")
        if self.positive is not None:
            return ("f1", "precision", "recall", "accuracy")
        return ("macro_f1", "micro_f1", "macro_precision", "macro_recall")

    @property
    def headline(self) -> tuple[str, ...]:
        keys = super().headline
        if self.context.preset == "paraphrase" and self.positive is None:
            return (*keys, "macro_f1")
        return (*keys, "roc_auc") if self.confidence and not self.context.preset else keys

    def sample_size(self, key: str) -> float:
        if key in ("roc_auc", "average_precision") and self.confidence:
            positives = self.confidence.truth[:, self.confidence.two_sided].sum(axis=0)
            return size_of_mean(np.minimum(positives, len(self) - positives))
        average, _, measure = key.rpartition("_")
        if measure not in MEASURES or average in ("samples", "weighted"):
            return len(self)
        totals = self.outcomes.totals[:, self.breakdown.codes if average else [self.positive]]
        if average == "micro":
            return min(float(trials(measure, *totals.sum(axis=1))), len(self))
        size = size_of_mean(trials(measure, *totals))
        return min(size, len(self)) if average else size  # one mistake can touch two classes

    def checks(self) -> Sequence[Check[Self]]:
        return applicable_checks(self)

    def item_columns(self) -> Mapping[str, Any]:
        columns = {
            TRUTH: self._labels(self.outcomes.truth),
            PREDICTION: self._labels(self.outcomes.prediction),
            "accuracy": self.outcomes.correct.astype(float),
        }
        if self.settings.multilabel:
            columns["samples_f1"] = self.item_f1
        if self.confidence and self.confidence.probabilities:
            columns["log_loss"] = self.confidence.log_loss
        return columns

    def _labels(self, side: Entries) -> Any:
        labels = self._index(np.arange(len(self.names)), "").take(side.codes)
        if not self.settings.multilabel:
            return labels.array
        flat, bounds = labels.tolist(), offsets_of(self.outcomes.per_item(side)).tolist()
        return [flat[bounds[row] : bounds[row + 1]] for row in range(len(self))]

    def item_quality(self) -> tuple[str, Floats]:
        if self.settings.multilabel:
            return "label-set F1", np.where(self.outcomes.correct, 1.0, self.item_f1)
        return "accuracy", self.outcomes.correct.astype(float)

    def described_settings(self) -> Mapping[str, str]:
        def spelled(labels: Sequence[Label]) -> list[str]:
            return [str(int(key) if key in (0, 1) else key) for key in map(identity, labels)]

        settings = self.settings
        described = {
            "kind": "multi-label" if settings.multilabel else "single-label",
            "labels": "all" if settings.labels is None else ",".join(spelled(settings.labels)),
            "pos_label": "none" if settings.positive is None else spelled([settings.positive])[0],
            "ignore": ",".join(sorted(spelled(settings.ignored))) or "none",
        }
        return (
            described if settings.threshold is None else described | {"threshold": f"{settings.threshold:g}"}
        )

    @classmethod
    def aligned(cls, evaluations: Sequence[Self]) -> Sequence[Self]:
        first = evaluations[0].settings
        if all(evaluation.settings == first for evaluation in evaluations):
            return evaluations
        vocabulary = Vocabulary([label for each in evaluations for label in each.settings.classes])
        classes = tuple(
            dict.fromkeys([*first.declared, *in_order(vocabulary.classes, first.numerals_as_numbers)])
        )
        names = tuple(
            {identity(k): (k, name) for each in evaluations for k, name in each.settings.names}.values()
        )
        return [each._recoded(classes, names, vocabulary) for each in evaluations]

    def _recoded(
        self, classes: tuple[Label, ...], names: tuple[tuple[Label, str], ...], known: Vocabulary
    ) -> Self:
        def respelled(labels: Sequence[Label]) -> tuple[Label, ...]:
            return tuple(known[label] for label in labels)

        old, code = self.settings, {label: number for number, label in enumerate(classes)}
        new_code = np.array([code[label] for label in respelled(old.classes)], dtype=np.int32)
        columns = {
            name: label_sets(self.outcomes.row_numbers(side), new_code[side.codes], len(self))
            if old.multilabel
            else pa.array(new_code[side.codes])
            for name, side in ((TRUTH, self.outcomes.truth), (PREDICTION, self.outcomes.prediction))
        }
        order = np.argsort(new_code[self._codes(old.scored)])
        if old.scored:
            columns[SCORES] = matrix_column(self.column(SCORES)[:, order])
        settings = replace(
            old,
            classes=classes,
            names=names,
            labels=old.labels and respelled(old.labels),
            declared=respelled(old.declared),
            positive=None if old.positive is None else known[old.positive],
            scored=respelled([old.scored[column] for column in order]),
        )
        return type(self)(settings, self.with_columns(columns).items, self.context)
