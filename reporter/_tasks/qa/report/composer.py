"""The report on question answering."""

import re
from collections.abc import Sequence
from typing import Self

import numpy as np

from reporter._core.arrays import Bools, Ints
from reporter._core.text.rows import ranked
from reporter._core.wording import counted, decimal, listed, percent, quoted, shortened
from reporter._document.blocks import Block, Card, Example, Section, Text
from reporter._document.composer import Composer, ExampleGroup
from reporter._document.marks import Passage, marks_key, remark
from reporter._document.views import Choice, Drawing, State, View
from reporter._tasks.qa.report import outcomes
from reporter._tasks.qa.score.evaluation import ANSWERS, PREDICTION, QAEvaluation
from reporter._tasks.qa.score.outcomes import Outcome
from reporter._tasks.qa.score.rules import RULES

_OUTCOME = "Outcome"
_WORD = re.compile(r"\S+")
_CHINESE_WORD = re.compile(r"[\u4e00-\u9fa5]|[^\s\u4e00-\u9fa5]+")


class QAComposer(Composer[QAEvaluation]):
    kicker = "Question answering"

    def facts(self) -> Sequence[str]:
        unanswerable = int((~self.evaluation.answerable).sum())
        rules = f"{RULES[self.evaluation.settings.rules].title} rules"
        return [f"{unanswerable:,} unanswerable", rules] if unanswerable else [rules]

    def context_cards(self) -> Sequence[Card]:
        evaluation = self.evaluation
        if evaluation.answerable.any() and not evaluation.answerable.all():
            return [
                Card(
                    evaluation.metric(key).label,
                    evaluation.metric(key).show(evaluation.scores[key]),
                    counted(int(evaluation.sample_size(key)), "question"),
                )
                for key in ("has_answer_f1", "no_answer_exact_match")
            ]
        counts = np.bincount(outcomes.grades(evaluation), minlength=3).tolist()
        return [
            Card(f"{grade} answers", percent(count / len(evaluation)), counted(count, "question"))
            for grade, count in zip(outcomes.GRADES[1:], counts[1:], strict=True)
        ]

    def sections(self) -> Sequence[Section]:
        sections = [
            Section("Exact, partial and wrong answers", tuple(outcomes.split_blocks(self.evaluation)))
        ]
        if not self.evaluation.answerable.all():
            sections.append(
                Section("Knowing when to abstain", tuple(outcomes.abstention_blocks(self.evaluation)))
            )
        return sections

    def change_sections(self, baseline: Self) -> Sequence[Section]:
        blocks = outcomes.move_blocks(baseline.evaluation, self.evaluation)
        return [Section("Moves between exact, partial and wrong", tuple(blocks))]

    def example_groups(self) -> Sequence[ExampleGroup]:
        evaluation = self.evaluation
        partial = ranked(outcomes.grades(evaluation) == 1, -evaluation.column("f1"))
        wrong = (Outcome.NO_OVERLAP, Outcome.WRONGLY_ANSWERED, Outcome.WRONGLY_ABSTAINED)
        groups = [ExampleGroup(outcomes.described(outcome), self._rows(outcome)) for outcome in wrong]
        return [*groups, ExampleGroup("Partial answers, the weakest first", partial)]

    def example(self, row: int, baseline: Self | None = None) -> Example | None:
        evaluation = self.evaluation
        texts = evaluation.cell(ANSWERS, row)
        if texts is None:
            return None
        lines = [*self.input_line(row, "Question")]
        best = texts[evaluation.cell("best_answer", row)] if evaluation.answerable[row] else ""
        answer = self._passage(best)
        prediction = self._passage(evaluation.cell(PREDICTION, row) or "")
        lines.append(("Answer", answer.covered_by(prediction) if best else remark("unanswerable")))
        if others := [quoted(text) for text in dict.fromkeys(texts) if text != best and text.strip()]:
            lines.append(("Also right", listed(others)))
        for system in (baseline, self):
            if system and system.evaluation.text_kept[row]:
                label = shortened(system.evaluation.context.name, 24) if baseline else "Prediction"
                lines.append((label, system._prediction(row)))
        return Example(self.outline(row, baseline), tuple(lines))

    def outline(self, row: int, baseline: Self | None = None) -> Text:
        scores = [decimal(100 * each.evaluation.cell("f1", row), 0) for each in (baseline, self) if each]
        description = outcomes.OUTCOMES[Outcome(self.evaluation.outcomes[row])][1]
        return self.item_title(row, f"F1 {' → '.join(scores)}", description)

    def example_key(self) -> Sequence[Block]:
        return (marks_key("answer", "prediction"),) if self.evaluation.text_kept.any() else ()

    def worked(self, key: str) -> str:
        size = self.evaluation.sample_size(key)
        total = decimal(self.evaluation.scores[key] * size, 1 if key.endswith("f1") else 0)
        return f"{total} ÷ {size:,}" if size else ""

    def conventions(self) -> Sequence[str]:
        settings = self.evaluation.settings
        rules = RULES[settings.rules]
        notes = [
            f"Scores follow the {rules.title} script. {rules.description}",
            "Exact match and F1 each take the best of a question’s answers. A missing prediction scores 0.",
        ]
        if settings.unanswerable:
            notes.append("An empty prediction is an abstention, and scores 1 on an unanswerable question.")
        return notes

    def views(self) -> Sequence[View]:
        counts = np.bincount(self.evaluation.outcomes, minlength=len(Outcome))
        mistakes_first = sorted(Outcome, key=lambda outcome: outcome <= Outcome.RIGHTLY_ABSTAINED)
        options = [
            (outcomes.described(outcome), int(outcome)) for outcome in mistakes_first if counts[outcome]
        ]

        def draw(state: State, mask: Bools) -> Drawing:
            shown = self.evaluation if mask.all() else self.evaluation.bare.take(np.flatnonzero(mask))
            rows = self._rows(state[_OUTCOME])
            return Drawing((outcomes.outcome_table(shown),), rows[mask[rows]])

        return [View("Outcomes", (Choice(_OUTCOME, lambda state: options),), draw)]

    def _rows(self, outcome: int) -> Ints:
        return np.flatnonzero(self.evaluation.outcomes == outcome)

    def _prediction(self, row: int) -> Text:
        evaluation = self.evaluation
        text, answers = evaluation.cell(PREDICTION, row), evaluation.cell(ANSWERS, row) or [""]
        if not (text or "").strip():
            return remark("missing" if text is None else "abstained")
        return self._passage(text).against([self._passage(answers[evaluation.cell("best_answer", row)])])

    def _passage(self, text: str) -> Passage:
        """Words that normalization removes are left unmarked."""
        name = self.evaluation.settings.rules
        pieces = (_WORD if name.startswith("squad") else _CHINESE_WORD).finditer(text)
        words = {piece.span(): word for piece in pieces if (word := RULES[name].normalize(piece.group()))}
        return Passage(text, list(words), list(words.values()))
