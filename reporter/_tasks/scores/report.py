"""What a report on outside scores adds to the sections that any task's outside scores get."""

from collections.abc import Sequence
from typing import Self

from reporter._core.evaluation import TEXT
from reporter._document.blocks import Example, Section
from reporter._document.composer import Composer, ExampleGroup
from reporter._document.marks import remark
from reporter._document.text import cut_note, excerpt_length
from reporter._messages import Span, Text, msg, msgn, shortened
from reporter._tasks.scores.score import RESPONSE, SAMPLES, TARGET, ScoresEvaluation


class ScoresComposer(Composer[ScoresEvaluation]):
    task_name = msg("Per-item score")

    def facts(self) -> Sequence[Text]:
        fewest, most = int(self.evaluation.column(SAMPLES).min()), self.evaluation.most_samples
        if fewest < most:
            return [msg("{low} to {high} samples each", low=fewest, high=most)]
        return [msgn("{count} sample each", "{count} samples each", most)] if most > 1 else []

    def sections(self) -> Sequence[Section]:
        return []

    def change_sections(self, baseline: Self) -> Sequence[Section]:
        return []

    def example_groups(self) -> Sequence[ExampleGroup]:
        return []

    def example(self, row: int, baseline: Self | None = None) -> Example | None:
        lines: list[tuple[Text, Text]] = [
            (msg("Input"), self._text(TEXT, row)),
            (msg("Target"), self._text(TARGET, row)),
        ]
        if baseline is None:
            lines.append((msg("Response"), self._text(RESPONSE, row)))
        else:
            lines += [
                (shortened(each.evaluation.context.name, 24), each._text(RESPONSE, row))
                for each in (baseline, self)
            ]
        shown = tuple((label, text) for label, text in lines if text)
        return Example(self.item_title(row), shown) if shown else None

    def _text(self, column: str, row: int) -> Text:
        """A few-shot prompt ends in its question and a worked solution in its answer, so the end is kept."""
        text = self.evaluation.cell(column, row)
        if text is None:
            return ""
        if len(text) <= 1.6 * excerpt_length():
            return text.strip() or remark(msg("empty"))
        cut = len(text) - excerpt_length()
        start = excerpt_length() // 4
        return (text[:start], Span(cut_note(cut), "muted"), " …", text[start + cut :])

    def conventions(self) -> Sequence[Text]:
        evaluation = self.evaluation
        notes: list[Text] = [msg("The scores were computed elsewhere. True counts as 1 and false as 0.")]
        if evaluation.most_samples > 1:
            notes.append(
                msg(
                    "Rows that share an id are samples of one item and are averaged first. Examples show "
                    "one sample."
                )
            )
        return notes
