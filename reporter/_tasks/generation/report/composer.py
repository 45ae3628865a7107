"""The report on generated text."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from reporter._core.text.rows import ranked
from reporter._core.wording import counted, decimal, quoted
from reporter._document.blocks import Block, Card, Example, Row, Section, Text
from reporter._document.composer import Composer, ExampleGroup
from reporter._document.marks import marks_key
from reporter._document.text import with_names
from reporter._document.views import View
from reporter._tasks.generation.report import bleu, overlap, phrases
from reporter._tasks.generation.report.examples import segment_lines
from reporter._tasks.generation.report.views import length_view, ngram_view
from reporter._tasks.generation.score.evaluation import PREDICTION, GenerationEvaluation

_LEAST_TO_CHART = 10
_TOKENIZERS = {
    "13a": "punctuation is split from words",
    "intl": "Unicode punctuation and symbols are split from words",
    "zh": "each Chinese character is a token",
    "char": "each character is a token",
    "none": "tokens are split at whitespace only",
    "ascii": "runs of a–z and digits, as in rouge-score",
    "unicode": "runs of letters and digits, or single characters in scripts without spaces",
}


class GenerationComposer(Composer[GenerationEvaluation]):
    kicker = "Text generation"

    def facts(self) -> Sequence[str]:
        counts, settings = self.evaluation.column("reference_count"), self.evaluation.settings
        fewest, most = int(counts.min()), int(counts.max())
        references = ("" if fewest == most else f"{fewest} to ") + counted(most, "reference")
        stemmed = settings.stem and settings.rouge_keys
        return [
            references,
            *[f"{settings.tokenize} tokens"] * settings.has_bleu,
            *["stemmed ROUGE"] * bool(stemmed),
        ]

    def context_cards(self) -> Sequence[Card]:
        steps = self.evaluation.bleu
        if not steps.reference_length[0]:
            return ()
        tokens = f"{steps.length[0]:,.0f} ÷ {steps.reference_length[0]:,.0f} tokens"
        cards = [Card("Length ratio", decimal(bleu.length_ratio(steps)), tokens)]
        if self._bleu_leads:
            cost = f"costs {bleu.points(steps.brevity_cost[0])} BLEU" if steps.brevity_cost[0] else "no cost"
            cards.insert(0, Card("Brevity penalty", decimal(steps.penalty[0]), cost))
        return cards

    def sections(self) -> Sequence[Section]:
        evaluation, settings = self.evaluation, self.evaluation.settings
        balance: list[Block] = []
        if settings.chrf_keys or settings.rouge_keys:
            balance = [overlap.balance_sentence(evaluation), overlap.balance_table(evaluation)]
        spread = []
        if len(evaluation) >= _LEAST_TO_CHART:
            spread = [Row((overlap.score_spread(evaluation), overlap.length_spread(evaluation)))]
        by_order = overlap.orders_table(evaluation)
        if self._bleu_leads:
            sections = [self._bleu_section(), Section("Precision and recall", (by_order, *balance[1:]))]
            sections += [Section("How the segments vary", (charts,)) for charts in spread]
        else:
            sections = [Section("How much of the reference is covered", (*balance, *spread))]
            if settings.has_bleu:
                sections.append(self._bleu_section())
            sections.append(Section("Matches by n-gram order", (by_order,)))
        return [*sections, phrases.missed_and_added(evaluation, self.layout)]

    def change_sections(self, baseline: Self) -> Sequence[Section]:
        old, new = baseline.evaluation, self.evaluation
        name = quoted(new.context.name)
        sections = [
            Section(with_names(f"Precision and recall of {name}"), (overlap.changes_table(old, new),))
        ]
        if new.settings.has_bleu:
            ratios = {each.context.name: bleu.length_ratio(each.bleu) for each in (new, old)}
            costs = [bleu.points(each.bleu.brevity_cost[0], 2) for each in (new, old)]
            curve = bleu.brevity_curve(
                ratios, f"Short output costs {costs[0]} points; the baseline, {costs[1]}."
            )
            charts = Row((curve, bleu.change_parts(old, new)))
            blocks: tuple[Block, ...] = (*bleu.change_sentence(old, new), bleu.steps_table(new), charts)
            sections.insert(
                not self._bleu_leads, Section(with_names(f"How the BLEU of {name} is built"), blocks)
            )
        return [*sections, *phrases.changed_tokens(old, new, self.layout)]

    def example_groups(self) -> Sequence[ExampleGroup]:
        evaluation = self.evaluation
        quality, size = evaluation.item_quality()[1], evaluation.column("best_length")
        # Very short segments score 0 too easily, very long ones tire, and empty ones have their finding.
        usual = np.median(size)
        telling = (size >= usual / 2) & (size <= usual * 2) & ~evaluation.column("empty")
        median = float(np.median(quality))
        return [
            ExampleGroup("Weakest segments", ranked(quality < 1, 2 * telling - quality)),
            ExampleGroup(
                "Segments nearest the median score", ranked(quality >= 0, telling - abs(quality - median))
            ),
        ]

    def example(self, row: int, baseline: Self | None = None) -> Example | None:
        if self.evaluation.cell(PREDICTION, row) is None:
            return None
        lines = segment_lines(self.evaluation, row, baseline.evaluation if baseline else None)
        return Example(self.outline(row, baseline), (*self.input_line(row, "Source"), *lines))

    def outline(self, row: int, baseline: Self | None = None) -> Text:
        evaluation, key = self.evaluation, self.evaluation.headline[0]
        metric = evaluation.metric(key)
        scores = [metric.show(each.evaluation.item_scores[key][row]) for each in (baseline, self) if each]
        length, expected = (evaluation.cell(name, row) for name in ("length", "best_length"))
        lengths = f"{counted(length, 'token')} against {expected:,}"
        return self.item_title(row, f"{metric.label} {' → '.join(scores)}", lengths)

    def example_key(self) -> Sequence[Block]:
        return (marks_key("reference", "output"),) if self.evaluation.text_kept.any() else ()

    def worked(self, key: str) -> str:
        steps = self.evaluation.bleu
        if key == "bleu":
            return f"{decimal(steps.penalty[0])} × {bleu.points(steps.geometric_mean[0], 2)}"
        if key == "brevity_penalty":
            return bleu.penalty_arithmetic(steps)
        if key == "length_ratio":
            return f"{steps.length[0]:,.0f} ÷ {steps.reference_length[0]:,.0f}"
        if key in self.evaluation.settings.chrf_keys:
            precision, recall = map(bleu.points, overlap.precision_and_recall(self.evaluation)[key])
            return f"5 × {precision} × {recall} ÷ (4 × {precision} + {recall})"
        return ""

    def conventions(self) -> Sequence[str]:
        settings, notes = self.evaluation.settings, []
        case = "Case is ignored" if settings.lowercase else "Case counts"
        if settings.has_bleu:
            marks = "counts" if settings.punctuation else "is dropped, which sacrebleu never does"
            notes.append(
                f"BLEU follows sacrebleu, with the {settings.tokenize} tokenizer: "
                f"{_TOKENIZERS[settings.tokenize]}. {case}. Punctuation {marks}. Scores with other "
                "tokenizers or references cannot be compared."
            )
        if settings.chrf_keys:
            notes.append(f"chrF follows sacrebleu: whitespace is ignored and counts are pooled. {case}.")
        if settings.rouge_keys:
            stemming = "with" if settings.stem else "without"
            notes.append(
                f"ROUGE is the mean over segments, lowercased, {stemming} stemming. Its tokens are "
                f"{_TOKENIZERS[settings.rouge_tokenize]}."
                + " ROUGE-Lsum ends a sentence only at a line break."
                * ("rougeLsum" in settings.metrics)
            )
        if self.evaluation.column("reference_count").max() > 1:
            notes.append(
                "With several references, BLEU accepts an n-gram from any and takes the length of the "
                "closest; chrF and ROUGE use each segment’s best."
            )
        return notes

    def views(self) -> Sequence[View]:
        views = [ngram_view(self.evaluation)] if self.evaluation.has_all_texts else []
        return [*views, length_view(self.evaluation)] if self.evaluation.settings.has_bleu else views

    @property
    def _bleu_leads(self) -> bool:
        return self.evaluation.headline[0] == "bleu"

    def _bleu_section(self) -> Section:
        evaluation = self.evaluation
        blocks: list[Block] = [bleu.steps_table(evaluation)]
        if evaluation.bleu.matches.any():
            blocks.append(Row((bleu.own_curve(evaluation.bleu), overlap.orders_chart(evaluation))))
        return Section("How BLEU is built", tuple(blocks))
