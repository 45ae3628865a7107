"""What a classification report says."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from reporter._core.wording import counted, decimal, quoted, shortened
from reporter._document.blocks import Block, Example, Paragraph, Section, Span, Style, Text, plain
from reporter._document.composer import Composer, ExampleGroup
from reporter._document.text import joined, with_names
from reporter._document.views import View
from reporter._tasks.classification.report import classes
from reporter._tasks.classification.report.changes import class_changes
from reporter._tasks.classification.report.confusions import confusion_section
from reporter._tasks.classification.report.curves import scores_section
from reporter._tasks.classification.report.views import classification_views
from reporter._tasks.classification.score.evaluation import ClassificationEvaluation
from reporter._tasks.classification.score.settings import PREDICTION, SCORES, TRUTH

_PAIRS_WITH_EXAMPLES = 3
_MOST_LABELS_SHOWN = 12


class ClassificationComposer(Composer[ClassificationEvaluation]):
    kicker = "Classification"

    def facts(self) -> Sequence[str]:
        evaluation, settings = self.evaluation, self.evaluation.settings
        facts = [counted(len(evaluation.breakdown), "class")]
        if settings.multilabel:
            facts.append("multi-label")
        if evaluation.positive is not None:
            facts.append(f"positive class {quoted(evaluation.names[evaluation.positive])}")
        if settings.threshold is not None:
            facts.append(f"threshold {settings.threshold:g}")
        return facts

    def label(self, key: str) -> str:
        settings = self.evaluation.settings
        is_accuracy = key == "micro_f1" and not settings.multilabel and settings.labels is None
        return "Micro F1 (= accuracy)" if is_accuracy else super().label(key)

    def sections(self) -> Sequence[Section]:
        evaluation = self.evaluation
        if not len(evaluation.breakdown):
            return scores_section(evaluation)
        table = Section("Scores by class", (classes.class_table(evaluation, self.layout),))
        averages = [classes.micro_against_macro(evaluation)] if len(evaluation.breakdown) > 1 else []
        confusions = confusion_section(evaluation, self.layout)
        if len(evaluation.breakdown) <= 2:
            return [table, *confusions, *scores_section(evaluation), *averages]
        if len(evaluation.breakdown) <= classes.FIRST_CLASSES:
            return [*averages, table, *confusions, *scores_section(evaluation)]
        return [
            *averages,
            *classes.classes_to_check(evaluation),
            *confusions,
            table,
            *scores_section(evaluation),
        ]

    def example_groups(self) -> Sequence[ExampleGroup]:
        evaluation = self.evaluation
        groups = (
            [ExampleGroup("The most confident mistakes", evaluation.mistakes)]
            if evaluation.confidence
            else []
        )
        if groups and not evaluation.text_kept.any():
            return groups
        truth, prediction, _ = evaluation.outcomes.confusions
        for true, given in zip(truth[:_PAIRS_WITH_EXAMPLES], prediction[:_PAIRS_WITH_EXAMPLES], strict=True):
            title = with_names(
                f"{quoted(evaluation.names[true])} taken for {quoted(evaluation.names[given])}"
            )
            groups.append(ExampleGroup(title, evaluation.outcomes.confused_rows(true, given)))
        return groups or [ExampleGroup("Mistakes", evaluation.mistakes)]

    def example(self, row: int, baseline: Self | None = None) -> Example | None:
        text = self.input_line(row)
        if not text and not self.evaluation.confidence:
            return None
        lines = self._label_lines(row, baseline)
        if not baseline and not self.evaluation.settings.multilabel:
            (_, truth), (_, prediction) = lines
            right = self.evaluation.outcomes.correct[row]
            lines = [
                (
                    "Truth",
                    joined(truth, ", as predicted") if right else joined(truth, ", taken for ", prediction),
                )
            ]
        return Example(self.item_title(row), (*text, *lines))

    def example_key(self) -> Sequence[Block]:
        if not self.evaluation.settings.multilabel:
            return ()
        return [Paragraph((Span("Missed", "missing"), " · ", Span("wrongly added", "extra")), muted=True)]

    def outline(self, row: int, baseline: Self | None = None) -> Text:
        return self.item_title(
            row, *(f"{role}: {plain(labels)}" for role, labels in self._label_lines(row, baseline))
        )

    def _label_lines(self, row: int, baseline: Self | None) -> list[tuple[str, Text]]:
        truth = self._codes(TRUTH, row)
        lines = [
            ("Truth", self._marked(row, truth, self._codes(PREDICTION, row), "missing", scored=not baseline))
        ]
        for system in (baseline, self) if baseline else (self,):
            role = shortened(system.evaluation.context.name, 40) if baseline else "Prediction"
            lines.append(
                (role, system._marked(row, system._codes(PREDICTION, row), truth, "extra", scored=True))
            )
        return lines

    def _codes(self, column: str, row: int) -> list[int]:
        value = self.evaluation.cell(column, row)
        return value if isinstance(value, list) else [value]

    def _marked(self, row: int, codes: list[int], others: list[int], style: Style, *, scored: bool) -> Text:
        evaluation = self.evaluation
        scores = dict(zip(evaluation.settings.scored, evaluation.cell(SCORES, row) or (), strict=True))
        parts: list[str | Span] = []
        for code in codes[:_MOST_LABELS_SHOWN]:
            differs = evaluation.settings.multilabel and code not in others
            parts += [", ", Span(classes.class_name(evaluation, code), style if differs else "name")]
            score = scores.get(evaluation.settings.classes[code])
            if score is None and len(scores) == 1 and evaluation.settings.probabilities:
                score = 1 - next(iter(scores.values()))
            if scored and score is not None:
                parts.append(Span(f" ({decimal(score)})", "muted"))
        if len(codes) > _MOST_LABELS_SHOWN:
            parts.append(f" and {len(codes) - _MOST_LABELS_SHOWN:,} more")
        return tuple(parts[1:]) or (Span("no label", "muted"),)

    def worked(self, key: str) -> str:
        evaluation, each = self.evaluation, self.evaluation.breakdown
        right, items = int(np.count_nonzero(evaluation.outcomes.correct)), len(evaluation)
        average, _, measure = key.rpartition("_")
        if key in ("accuracy", "error_rate"):
            return f"{right if key == 'accuracy' else items - right:,} ÷ {items:,}"
        if measure not in ("precision", "recall", "f1") or average not in ("", "micro", "macro"):
            return ""
        if average == "macro":
            return f"{decimal(getattr(each, measure).sum())} ÷ {len(each):,}"
        totals = evaluation.outcomes.totals
        hits, support, predicted = (
            totals[:, each.codes].sum(axis=1) if average else totals[:, evaluation.positive]
        )
        if measure == "f1":
            return f"{2 * hits:,} ÷ {support + predicted:,}"
        return f"{hits:,} ÷ {predicted if measure == 'precision' else support:,}"

    def conventions(self) -> Sequence[str]:
        evaluation, settings = self.evaluation, self.evaluation.settings
        averaged = "the chosen labels" if settings.labels else "every class in the truth or the predictions"
        conventions = [
            "Macro F1 is the mean of the classes’ F1 scores, not the F1 of macro precision and macro recall.",
            f"Averages cover {averaged}. A class’s score with a zero denominator is 0, as in scikit-learn.",
            "TP, FP, FN and TN are true and false positives and negatives, for each class against the rest.",
        ]
        if evaluation.metadata or evaluation.natural_slices():
            conventions.append(
                "A slice’s macro averages cover its own classes, so they run low where it has few."
            )
        if settings.threshold is not None:
            conventions.append(f"A score of {settings.threshold:g} or more is a positive prediction.")
        if (confidence := evaluation.confidence) and len(confidence.ranked) > 1:
            conventions.append(
                "ROC AUC and average precision are means, each class against the rest, over the "
                f"{counted(len(confidence.two_sided), 'class')} that some examples have and others lack."
            )
        return conventions

    def change_sections(self, baseline: Self) -> Sequence[Section]:
        return [class_changes(baseline.evaluation, self.evaluation, self.layout)]

    def views(self) -> Sequence[View]:
        return classification_views(self.evaluation, self.layout)
