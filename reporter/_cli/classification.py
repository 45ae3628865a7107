"""`reporter classification` and `reporter similarity`: a label or a number per item."""

from typing import Annotated

from reporter._cli.options import (
    IdCol,
    Inputs,
    PredCol,
    PredictionPaths,
    Review,
    ScoreCol,
    TruthPath,
    comma_separated,
    input_option,
    scoring_option,
)
from reporter._cli.runner import run
from reporter._readers.paths import InputPath


def classification(
    truth: TruthPath,
    predictions: PredictionPaths = None,
    *,
    labels: Annotated[
        list[str] | None, scoring_option("The classes to average, in order.", metavar="A,B")
    ] = None,
    label_names: Annotated[
        str | None,
        scoring_option("Names to show: neg,pos or 0=neg,1=pos or a file of them.", metavar="NAMES"),
    ] = None,
    pos_label: Annotated[str | None, scoring_option("The positive class.", metavar="LABEL")] = None,
    threshold: Annotated[
        float, scoring_option("A score at or above it is positive.", metavar="X", default=True)
    ] = 0.5,
    ignore: Annotated[
        list[str] | None, scoring_option("Leave out items with these true labels.", metavar="A,B")
    ] = None,
    pred_col: PredCol = None,
    score_col: ScoreCol = None,
    id_col: IdCol = None,
    label_sep: Annotated[
        str | None, input_option("Split each cell here into a set of labels.", metavar="TEXT")
    ] = None,
    inputs: Inputs,
    review: Review,
) -> None:
    """Binary, multi-class or multi-label classification.

    Example: reporter classification gold.csv predictions.csv -o report.pdf
    """
    from reporter._api.classification import evaluate_classification_files
    from reporter._tasks.classification.read.label_names import is_names_file, listed_names
    from reporter._tasks.classification.score.inputs import ClassificationOptions

    names_file = InputPath(label_names) if label_names and is_names_file(label_names) else None
    options = ClassificationOptions(
        labels=comma_separated(labels, "--labels", str) if labels else None,
        label_names=listed_names(label_names) if label_names and names_file is None else None,
        pos_label=pos_label,
        threshold=threshold,
        ignore=comma_separated(ignore, "--ignore", str),
    )
    run(
        lambda job: evaluate_classification_files(job, options, names_file, label_sep),
        truth,
        predictions,
        inputs,
        review,
        pred_col=pred_col,
        score_col=score_col,
        id_col=id_col,
        other_inputs=[] if names_file is None else [names_file.path],
    )


def similarity(
    truth: TruthPath,
    predictions: PredictionPaths = None,
    *,
    pred_col: PredCol = None,
    score_col: ScoreCol = None,
    id_col: IdCol = None,
    inputs: Inputs,
    review: Review,
) -> None:
    """Graded scores such as STS: Pearson, Spearman, MSE and MAE.

    Example: reporter similarity gold.txt scores.txt -o report.html
    """
    from reporter._api.similarity import evaluate_similarity_files

    columns = [*(pred_col or ()), *(score_col or ())]
    run(evaluate_similarity_files, truth, predictions, inputs, review, pred_col=columns, id_col=id_col)
