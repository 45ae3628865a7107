"""Every task, by the name that commands and saved files use."""

from typing import Any

from reporter._core.classification.evaluation import ClassificationEvaluation
from reporter._core.evaluation import Evaluation
from reporter._core.generation.evaluation import GenerationEvaluation
from reporter._core.qa.evaluation import QAEvaluation
from reporter._core.ranking.evaluation import CandidatesEvaluation, RankingEvaluation
from reporter._core.similarity.evaluation import SimilarityEvaluation

_KINDS: tuple[type[Evaluation[Any]], ...] = (
    ClassificationEvaluation,
    RankingEvaluation,
    CandidatesEvaluation,
    GenerationEvaluation,
    QAEvaluation,
    SimilarityEvaluation,
)
EVALUATIONS = {kind.task: kind for kind in _KINDS}
