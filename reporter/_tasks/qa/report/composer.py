"""The report on question answering."""

import re
from collections.abc import Sequence
from typing import Self

import numpy as np

from reporter._core.arrays import Ints, largest_first
from reporter._core.text.extraction import LABEL, NUMBER
from reporter._core.text.numbers import last_number
from reporter._core.unparsed import extraction_convention
from reporter._document.blocks import Block, Card, Example, Section
from reporter._document.composer import Composer, ExampleGroup
from reporter._document.extraction import NOTHING_EXTRACTED, excerpt_of_end, extraction_facts, output_line
from reporter._document.marks import Passage, marks_key, remark
from reporter._document.views import Facet
from reporter._messages import Text, decimal, listed, msg, quoted, sentences, shortened
from reporter._tasks.qa.report import changes, outcomes
from reporter._tasks.qa.score.evaluation import ANSWERS, PREDICTION, QAEvaluation
from reporter._tasks.qa.score.extraction import compared_whole
from reporter._tasks.qa.score.ms_marco import bleu_factors, bleu_statistics
from reporter._tasks.qa.score.outcomes import Outcome
from reporter._tasks.qa.score.rules import RULES

_WORD = re.compile(r"\S+")
_CHINESE_WORD = re.compile(r"[\u4e00-\u9fa5]|[^\s\u4e00-\u9fa5]+")


class QAComposer(Composer[QAEvaluation]):
    task_name = msg("Question answering")

    def facts(self) -> Sequence[Text]:
        unanswerable = int((~self.evaluation.answerable).sum())
        settings = self.evaluation.settings
        facts: list[Text] = [msg("{count} unanswerable", count=unanswerable)] if unanswerable else []
        if settings.extract not in (NUMBER, LABEL):
            facts.append(msg("{benchmark} rules", benchmark=RULES[settings.rules].title))
        return [*facts, *extraction_facts(settings.extract)]

    def context_cards(self) -> Sequence[Card]:
        evaluation = self.evaluation
        if evaluation.answerable.any() and not evaluation.answerable.all():
            return [
                Card(
                    evaluation.metric(key).label,
                    evaluation.metric(key).show(evaluation.scores[key]),
                    evaluation.unit.counted(int(evaluation.sample_size(key))),
                )
                for key in ("has_answer_f1", "no_answer_exact_match")
            ]
        _, partial, wrong = np.bincount(outcomes.grades(evaluation), minlength=3).tolist()
        return [
            Card(label, outcomes.share(count / len(evaluation)), evaluation.unit.counted(count))
            for label, count in ((msg("Partial answers"), partial), (msg("Wrong answers"), wrong))
        ]

    def sections(self) -> Sequence[Section]:
        sections = [
            Section(msg("Exact, partial and wrong answers"), tuple(outcomes.split_blocks(self.evaluation)))
        ]
        if not self.evaluation.answerable.all():
            sections.append(
                Section(msg("Knowing when to abstain"), tuple(outcomes.abstention_blocks(self.evaluation)))
            )
        return sections

    def change_sections(self, baseline: Self) -> Sequence[Section]:
        return [changes.change_section(self.against(baseline))]

    def change_reason(self, baseline: Self) -> Sequence[Block]:
        return changes.moves(self.against(baseline))

    def example_groups(self) -> Sequence[ExampleGroup]:
        evaluation = self.evaluation
        partial = largest_first(outcomes.grades(evaluation) == 1, -evaluation.column("f1"))
        wrong = (Outcome.NO_OVERLAP, Outcome.WRONGLY_ANSWERED, Outcome.WRONGLY_ABSTAINED)
        groups = [ExampleGroup(outcomes.described(outcome), self._rows(outcome)) for outcome in wrong]
        return [*groups, ExampleGroup(msg("Partial answers, the weakest first"), partial)]

    def example(self, row: int, baseline: Self | None = None) -> Example | None:
        evaluation = self.evaluation
        texts = evaluation.cell(ANSWERS, row)
        if texts is None:
            return None
        lines: list[tuple[Text, Text]] = [*self.input_line(row, msg("Question"))]
        best = texts[evaluation.cell("best_answer", row)] if evaluation.answerable[row] else ""
        answer = self._passage(best)
        prediction = self._passage(evaluation.cell(PREDICTION, row) or "")
        lines.append((msg("Answer"), answer.covered_by(prediction) if best else remark(msg("unanswerable"))))
        if best and evaluation.settings.extract == NUMBER and last_number(best) != best:
            number = self._passage(last_number(best) or best).covered_by(prediction)
            lines[-1:] = [(msg("Full answer"), excerpt_of_end(best)), (msg("Answer"), number)]
        if others := [quoted(text) for text in dict.fromkeys(texts) if text != best and text.strip()]:
            lines.append((msg("Also right"), listed(others)))
        for system in (baseline, self):
            if system and system.evaluation.text_kept[row]:
                label = shortened(system.evaluation.context.name, 24) if baseline else msg("Prediction")
                lines += [(label, system._prediction(row)), *output_line(system.evaluation, row)]
        return Example(self.outline(row, baseline), tuple(lines))

    def outline(self, row: int, baseline: Self | None = None) -> Text:
        by_rouge = self.evaluation.is_ms_marco and self.evaluation.answerable[row]
        key, name = ("rougeL", "ROUGE-L") if by_rouge else ("f1", "F1")
        score: Text = decimal(100 * self.evaluation.cell(key, row), 1)
        if baseline:
            score = (decimal(100 * baseline.evaluation.cell(key, row), 1), " → ", score)
        description = outcomes.OUTCOMES[Outcome(self.evaluation.outcomes[row])][1]
        return self.item_title(row, msg("{metric} {score}", metric=name, score=score), description)

    def example_key(self) -> Sequence[Block]:
        key = marks_key(
            msg("missing from the prediction"), msg("not in the answer"), msg("more often than in the answer")
        )
        return (key,) if self.evaluation.text_kept.any() else ()

    def worked(self, key: str) -> Text:
        evaluation = self.evaluation
        if key == "bleu1":
            counts = bleu_statistics(evaluation.column, evaluation.answerable).columns
            totals = np.array([[column.sum() for column in counts]])
            return (f"{totals[0, 0]:,} ÷ {totals[0, 1]:,} × ", decimal(bleu_factors(totals)[1][0]))
        size = evaluation.sample_size(key)
        is_count = key.endswith("exact_match") and not RULES[evaluation.settings.rules].leave_one_out
        total = decimal(evaluation.scores[key] * size, 0 if is_count else 1)
        return (total, f" ÷ {size:,}") if size else ""

    def conventions(self) -> Sequence[Text]:
        settings = self.evaluation.settings
        rules = RULES[settings.rules]
        notes = [] if settings.extract is None else [extraction_convention(settings.extract)]
        if settings.extract in (NUMBER, LABEL):
            notes.append(
                msg("Extracted answers are compared whole, without normalization, so F1 equals exact match.")
            )
        else:
            follows = msg("Scores follow the {benchmark} script.", benchmark=rules.title)
            notes.append(sentences(follows, rules.description))
        notes.append(
            msg(
                "With several answers, each is left out in turn and the best of the rest counts; a question "
                "scores the mean. A missing prediction scores 0."
            )
            if rules.leave_one_out
            else msg(
                "Exact match and F1 each take the best of a question’s answers. A missing prediction "
                "scores 0."
            )
        )
        if settings.unanswerable:
            notes.append(
                msg("An empty prediction is an abstention, and scores 1 on an unanswerable question.")
            )
        return notes

    def facets(self) -> Sequence[Facet]:
        return outcomes.facets(self.evaluation)

    def _rows(self, outcome: int) -> Ints:
        return np.flatnonzero(self.evaluation.outcomes == outcome)

    def _prediction(self, row: int) -> Text:
        evaluation = self.evaluation
        text, answers = evaluation.cell(PREDICTION, row), evaluation.cell(ANSWERS, row) or [""]
        if evaluation.outcomes[row] == Outcome.UNPARSED:
            return remark(NOTHING_EXTRACTED)
        if text is None or (
            evaluation.cell("abstained", row) and not evaluation.cell("prediction_vanished", row)
        ):
            return remark(msg("missing") if text is None else msg("abstained"))
        return self._passage(text).against([self._passage(answers[evaluation.cell("best_answer", row)])])

    def _passage(self, text: str) -> Passage:
        """Words that normalization removes are left unmarked."""
        name, extract = self.evaluation.settings.rules, self.evaluation.settings.extract
        if extract in (NUMBER, LABEL):
            return Passage(text, [(0, len(text))], [compared_whole(text, extract)])
        pieces = (_CHINESE_WORD if name in ("mlqa-zh", "cmrc") else _WORD).finditer(text)
        words = {piece.span(): word for piece in pieces if (word := RULES[name].normalize(piece.group()))}
        return Passage(text, list(words), list(words.values()))
