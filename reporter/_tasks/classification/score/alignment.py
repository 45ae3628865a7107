"""Put results that met different labels on one list of classes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from reporter._core.arrays import matrix_column
from reporter._core.classes.outcomes import entries, label_sets
from reporter._core.evaluation import Evaluation
from reporter._tasks.classification.score.inputs import Label
from reporter._tasks.classification.score.labels import Vocabulary, identity, in_order
from reporter._tasks.classification.score.settings import PREDICTION, SCORES, TRUTH, ClassificationSettings


def on_shared_classes(
    evaluations: Sequence[Evaluation[ClassificationSettings]],
) -> list[tuple[ClassificationSettings, pa.Table]]:
    every = [evaluation.settings for evaluation in evaluations]
    if all(settings == every[0] for settings in every):
        return [(every[0], evaluation.items) for evaluation in evaluations]
    vocabulary = Vocabulary([label for settings in every for label in settings.classes])
    ordered = in_order(vocabulary.classes, every[0].numerals_as_numbers)
    classes = tuple(dict.fromkeys([*every[0].declared, *ordered]))
    names = tuple(
        {identity(label): (label, name) for settings in every for label, name in settings.names}.values()
    )
    # A part that saw only 0 and 1 took the task for binary; another part shows that it is not.
    binary = all(settings.positive is not None for settings in every)
    parts = []
    for evaluation in evaluations:
        own = evaluation.settings
        positive = own.positive if binary or own.positive_given else None
        parts.append(
            _recoded(evaluation, replace(own, classes=classes, names=names, positive=positive), vocabulary)
        )
    return parts


def _recoded(
    evaluation: Evaluation[ClassificationSettings], settings: ClassificationSettings, known: Vocabulary
) -> tuple[ClassificationSettings, pa.Table]:
    def respelled(labels: Sequence[Label]) -> tuple[Label, ...]:
        return tuple(known[label] for label in labels)

    code = {label: number for number, label in enumerate(settings.classes)}
    new_code = np.array([code[label] for label in respelled(evaluation.settings.classes)], dtype=np.int32)
    columns = {}
    for name in (TRUTH, PREDICTION):
        rows, codes = entries(evaluation.items[name])
        columns[name] = (
            pa.array(new_code[codes])
            if isinstance(rows, slice)
            else label_sets(np.asarray(rows), new_code[codes], len(evaluation))
        )
    scored = respelled(settings.scored)
    order = np.argsort([code[label] for label in scored])
    if scored:
        columns[SCORES] = matrix_column(evaluation.column(SCORES)[:, order])
    settings = replace(
        settings,
        labels=settings.labels and respelled(settings.labels),
        declared=respelled(settings.declared),
        positive=None if settings.positive is None else known[settings.positive],
        scored=tuple(scored[column] for column in order),
    )
    return settings, evaluation.with_columns(columns).items
