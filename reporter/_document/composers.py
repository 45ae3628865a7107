"""Which composer writes which task's reports."""

from typing import Any

from reporter._core.evaluation import Evaluation
from reporter._document.classification.composer import ClassificationComposer
from reporter._document.composer import Composer, Layout
from reporter._document.generation.composer import GenerationComposer
from reporter._document.qa.composer import QAComposer
from reporter._document.ranking.composer import CandidatesComposer, RankingComposer
from reporter._document.similarity.composer import SimilarityComposer

_COMPOSERS: dict[str, type[Composer[Any]]] = {
    "classification": ClassificationComposer,
    "ranking": RankingComposer,
    "candidates": CandidatesComposer,
    "generation": GenerationComposer,
    "qa": QAComposer,
    "similarity": SimilarityComposer,
}


def composer_for(evaluation: Evaluation[Any], layout: Layout) -> Composer[Any]:
    # With no examples the composer never sees the text, so none can reach a private report.
    visible = evaluation if layout.examples else evaluation.without_texts()
    return _COMPOSERS[evaluation.task](visible, layout)
