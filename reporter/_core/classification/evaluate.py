"""From labels as the user spelled them to a classification result."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real

import numpy as np
import pyarrow as pa

from reporter._core.arrays import Floats, Ints, matrix_column, owners
from reporter._core.classification import score_columns
from reporter._core.classification.evaluation import PREDICTION, SCORES, TRUTH, ClassificationEvaluation
from reporter._core.classification.inputs import (
    ClassificationInput,
    ClassificationOptions,
    Label,
    LabelColumn,
)
from reporter._core.classification.labels import Vocabulary, identity, in_order, opposite, truth_value
from reporter._core.classification.outcomes import label_sets
from reporter._core.classification.settings import ClassificationSettings
from reporter._core.context import Annotations, Context
from reporter._core.errors import InputError
from reporter._core.evaluation import POSITION
from reporter._core.findings import Observation
from reporter._core.wording import counted, listed, quoted


def evaluate(data: ClassificationInput, options: ClassificationOptions) -> ClassificationEvaluation:
    if data.prediction is None and data.scores is None:
        raise InputError("There are no predictions. Pass y_pred, y_score or both.")
    if not isinstance(options.threshold, Real) or not math.isfinite(options.threshold):
        raise InputError(f"threshold (--threshold) is {options.threshold!r}. Give a finite number.")
    data, kept = _without_ignored(_with_shared_columns(data, options), options.ignore)
    settings, vocabulary, notes = _resolve(data, options)
    code = {label: number for number, label in enumerate(settings.classes)}

    def coded(column: LabelColumn) -> pa.Array:
        codes = np.array([code[vocabulary[value]] for value in column.values], dtype=np.int32)[column.codes]
        if not settings.multilabel:
            return pa.array(codes)
        rows = np.arange(len(column)) if column.lengths is None else owners(column.lengths)
        return label_sets(rows, codes, len(column))

    columns = {TRUTH: coded(data.truth)}
    if data.prediction is not None:
        columns[PREDICTION] = coded(data.prediction)
    if data.scores is not None:
        scores = _as_matrix(data.scores)
        columns.setdefault(PREDICTION, _predicted(scores, settings, code))
        columns[SCORES] = matrix_column(scores)
    if kept is not None and data.annotations.ids is None:
        columns[POSITION] = pa.array(kept)
    evaluation = ClassificationEvaluation(settings, pa.table(columns), Context(notes=tuple(notes)))
    return evaluation.annotated(data.annotations)


def _as_matrix(scores: Floats) -> Floats:
    # A copy, since Arrow would otherwise share the caller's memory.
    return np.array(scores, dtype=np.float64, order="C").reshape(len(scores), -1)


def _is_numbered(column: LabelColumn) -> bool:
    return column.from_matrix and column.values == tuple(range(len(column.values)))


def _with_shared_columns(data: ClassificationInput, options: ClassificationOptions) -> ClassificationInput:
    """Give an indicator matrix without headers the names that the other inputs have."""
    truth, prediction = data.truth, data.prediction
    labels = tuple(options.labels or ())
    offers = [column.values for column in (truth, prediction) if column and column.from_matrix]
    offers.append(data.score_headers or ())
    if any(isinstance(identity(label), str) for label in labels):
        offers.append(labels)

    def named(column: LabelColumn) -> LabelColumn:
        for names in offers if _is_numbered(column) else ():
            if len(names) == len(column.values) and names != column.values:
                return replace(column, values=names)
        return column

    truth, prediction = named(truth), prediction and named(prediction)
    if prediction and truth.from_matrix and prediction.from_matrix:
        true_columns, predicted_columns = ({identity(v) for v in side.values} for side in (truth, prediction))
        if odd := sorted(map(quoted, true_columns ^ predicted_columns)):
            raise InputError(
                f"The truth has {counted(len(true_columns), 'label column')} and the predictions have "
                f"{len(predicted_columns):,}; only one side has {listed(odd)}. Give both the same columns."
            )
    return replace(data, truth=truth, prediction=prediction)


def _without_ignored(
    data: ClassificationInput, ignore: Sequence[Label]
) -> tuple[ClassificationInput, Ints | None]:
    if not ignore:
        return data, None
    if data.truth.lengths is not None or (data.prediction and data.prediction.lengths is not None):
        raise InputError(
            "ignore (--ignore) drops rows by their one true label, and this data is multi-label. "
            "Use labels (--labels) to choose the classes to average."
        )
    unwanted = Vocabulary(ignore)
    kept = np.flatnonzero(~np.array([value in unwanted for value in data.truth.values])[data.truth.codes])
    if len(kept) == len(data.truth):
        return data, None
    if not len(kept):
        raise InputError("Every true label is in ignore (--ignore), so nothing is left. Ignore fewer labels.")

    def subset(column: LabelColumn) -> LabelColumn:
        codes = column.codes[kept]
        used = np.bincount(codes, minlength=len(column.values)) > 0
        values = tuple(value for value, occurs in zip(column.values, used, strict=True) if occurs)
        return replace(column, values=values, codes=(np.cumsum(used) - 1)[codes])

    ids, texts, metadata = data.annotations.ids, data.annotations.texts, data.annotations.metadata
    annotations = Annotations(
        ids and ids.take(kept),
        texts and texts.take(kept),
        {name: each.take(kept) for name, each in metadata.items()},
    )
    scores = None if data.scores is None else data.scores[kept]
    prediction = data.prediction and subset(data.prediction)
    return ClassificationInput(subset(data.truth), prediction, scores, data.score_headers, annotations), kept


def _resolve(
    data: ClassificationInput, options: ClassificationOptions
) -> tuple[ClassificationSettings, Vocabulary, list[Observation]]:
    truth, prediction = data.truth, data.prediction
    multilabel = truth.lengths is not None or (prediction is not None and prediction.lengths is not None)
    true_labels = truth.values
    vocabulary = Vocabulary([*true_labels, *(prediction.values if prediction else ())])
    notes = vocabulary.unified()
    true_classes = list(dict.fromkeys(vocabulary[label] for label in true_labels))
    occurring = true_classes if truth.from_matrix else in_order(vocabulary.classes, truth.untyped)
    labels = _chosen_labels(options.labels, vocabulary)
    names = _names(options.label_names, labels, occurring, vocabulary)

    scores = None if data.scores is None else _as_matrix(data.scores)
    scored: list[Label] | None = None
    if scores is not None and (scores.shape[1] > 1 or multilabel):
        if data.score_headers:
            scored = score_columns.by_headers(data.score_headers, true_classes, vocabulary, names)
        if scored is None:
            scored, assumed = score_columns.by_position(scores.shape[1], labels, occurring, vocabulary)
            notes += assumed
        if lacking := [quoted(label) for label in true_classes if label not in set(scored)]:
            raise InputError(
                f"y_score has no column for {listed(lacking)}. List every class in labels (--labels)."
            )
    positive = _positive(options.pos_label, true_classes, vocabulary, multilabel, len(scored or labels or ()))
    if scores is not None and scored is None:
        scored = [_scored_class(positive, vocabulary)]

    probabilities = scores is not None and score_columns.are_probabilities(scores, multilabel)
    two_sided = scored is not None and len(scored) == 2 and positive in scored and probabilities
    thresholded = prediction is None and (multilabel or two_sided or len(scored or ()) == 1)
    threshold = float(options.threshold) if thresholded else None
    if not thresholded and options.threshold != 0.5:
        raise InputError(
            "threshold (--threshold) would have no effect. It makes predictions from binary or multi-label "
            "scores: leave out y_pred and name pos_label (--pos-label), or leave out the threshold."
        )
    if scores is not None and not probabilities:
        notes.append(score_columns.not_probabilities(scores, threshold))
    leading = true_classes if truth.from_matrix else []
    settings = ClassificationSettings(
        classes=tuple(dict.fromkeys([*leading, *in_order(vocabulary.classes, truth.untyped)])),
        multilabel=multilabel,
        labels=labels,
        declared=tuple(leading),
        names=tuple(names.items()),
        positive=positive,
        ignored=tuple(options.ignore),
        scored=tuple(scored or ()),
        probabilities=probabilities,
        threshold=threshold,
        numerals_as_numbers=truth.untyped,
    )
    return settings, vocabulary, notes


def _known(vocabulary: Vocabulary) -> str:
    return listed([quoted(label) for label in vocabulary.classes[:8]], 8, len(vocabulary.classes))


def _chosen_labels(labels: Sequence[Label] | None, vocabulary: Vocabulary) -> tuple[Label, ...] | None:
    if labels is None:
        return None
    if not any(label in vocabulary for label in labels):
        raise InputError(f"None of labels (--labels) occurs in the data. Choose from {_known(vocabulary)}.")
    chosen = tuple(vocabulary.add(label) for label in labels)
    if len(set(chosen)) < len(chosen):
        raise InputError("labels (--labels) holds a duplicate. List each class once.")
    return chosen


def _names(
    given: Mapping[Label, str] | Sequence[str] | None,
    labels: Sequence[Label] | None,
    occurring: Sequence[Label],
    vocabulary: Vocabulary,
) -> dict[Label, str]:
    if given is None:
        return {}
    if isinstance(given, Mapping):
        pairs = list(given.items())
    elif labels is not None and len(labels) == len(given):
        pairs = list(zip(labels, given, strict=True))
    elif len(occurring) == len(given):
        pairs = list(zip(occurring, given, strict=True))
    elif all(identity(label) in range(len(given)) for label in occurring):
        pairs = list(enumerate(given))
    else:
        raise InputError(
            f"label_names (--label-names) has {counted(len(given), 'name')} for "
            f"{counted(len(occurring), 'class')}. Give a mapping from label to name."
        )
    if not any(label in vocabulary for label, _ in pairs):
        raise InputError(
            f"label_names (--label-names) names none of the labels. They are {_known(vocabulary)}."
        )
    names = {vocabulary.get(label, label): str(name) for label, name in pairs}
    shown = [*names.values(), *(label for label in occurring if label not in names)]
    if len(set(shown)) < len(shown):
        raise InputError(
            "label_names (--label-names) gives two classes the same name. Make each name unique."
        )
    return names


def _positive(
    given: Label | None,
    true_classes: Sequence[Label],
    vocabulary: Vocabulary,
    multilabel: bool,
    listed_count: int,
) -> Label | None:
    if given is not None:
        if given not in vocabulary and len(vocabulary.classes) > 1:
            raise InputError(
                f"pos_label (--pos-label) {quoted(given)} is not a class. Choose from {_known(vocabulary)}."
            )
        return vocabulary.add(given)
    values = {truth_value(label): label for label in true_classes}
    stray = len(values) == 1 and any(truth_value(label) is None for label in vocabulary.classes)
    if multilabel or listed_count > 2 or None in values or stray:
        return None
    return values[1] if 1 in values else vocabulary.add(opposite(values[0]))


def _scored_class(positive: Label | None, vocabulary: Vocabulary) -> Label:
    """The class that a single column of scores is for."""
    if len(vocabulary.classes) > 2:
        raise InputError(
            f"y_score is one number per item but there are {counted(len(vocabulary.classes), 'class')}: "
            f"{_known(vocabulary)}. Give one column of scores per class."
        )
    if positive is None:
        raise InputError(
            f"Say which class y_score is for with pos_label (--pos-label): {_known(vocabulary)}."
        )
    if len(vocabulary.classes) == 1:
        if truth_value(positive) is None:
            raise InputError(
                f"Only the class {quoted(positive)} occurs. Name both classes in labels (--labels)."
            )
        vocabulary.add(opposite(positive))
    return positive


def _predicted(scores: Floats, settings: ClassificationSettings, code: Mapping[Label, int]) -> pa.Array:
    column_codes = np.array([code[label] for label in settings.scored], dtype=np.int32)
    if settings.threshold is None:
        return pa.array(column_codes[scores.argmax(axis=1)])
    above = scores >= settings.threshold
    if settings.multilabel:
        rows, columns = np.nonzero(above)
        return label_sets(rows, column_codes[columns], len(scores))
    assert settings.positive is not None
    pair = settings.scored if len(settings.scored) == 2 else settings.classes
    negative = next(label for label in pair if label != settings.positive)
    positive = above[:, settings.scored.index(settings.positive)]
    return pa.array(np.where(positive, code[settings.positive], code[negative]).astype(np.int32))
