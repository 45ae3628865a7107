"""`reporter generation` and `reporter qa`: a text per item."""

from typing import Annotated

from reporter._cli.options import (
    IdCol,
    Inputs,
    PredCol,
    PredictionPaths,
    Review,
    TruthPath,
    comma_separated,
    input_option,
    scoring_option,
)
from reporter._cli.runner import run
from reporter._readers.paths import InputPath


def generation(
    truth: TruthPath,
    predictions: PredictionPaths = None,
    *,
    metrics: Annotated[
        list[str] | None,
        scoring_option(
            "Of bleu, chrf, chrf++, rouge, rougeN, rougeL, rougeLsum.",
            metavar="A,B",
            default="bleu,chrf,rouge",
        ),
    ] = None,
    tokenize: Annotated[
        str, scoring_option("For BLEU: 13a, intl, zh, char or none.", metavar="NAME", default=True)
    ] = "auto",
    lowercase: Annotated[bool, scoring_option("Ignore case in BLEU and chrF.", "--lowercase")] = False,
    punctuation: Annotated[
        bool,
        scoring_option("Whether BLEU counts punctuation.", "--punctuation/--no-punctuation", default=True),
    ] = True,
    weights: Annotated[
        str, scoring_option("BLEU's weight per order.", metavar="X,Y", default=True)
    ] = "0.25,0.25,0.25,0.25",
    smooth: Annotated[
        str, scoring_option("For BLEU: exp, floor, add-k or none.", metavar="NAME", default=True)
    ] = "exp",
    rouge_tokenize: Annotated[
        str, scoring_option("For ROUGE: ascii or unicode.", metavar="NAME", default=True)
    ] = "auto",
    stem: Annotated[bool, scoring_option("Stem words in ROUGE.", "--stem")] = False,
    ref: Annotated[list[str] | None, input_option("A further reference. Repeatable.", metavar="FILE")] = None,
    pred_col: PredCol = None,
    id_col: IdCol = None,
    inputs: Inputs,
    review: Review,
) -> None:
    """Translation, summaries and other generated text: BLEU, chrF and ROUGE.

    Example: reporter generation ref.de old.de new.de --texts src.en -o review.pdf
    """
    from reporter._api.generation import evaluate_generation_files
    from reporter._tasks.generation.score.inputs import GenerationOptions

    options = GenerationOptions(
        comma_separated(metrics, "--metrics", str) if metrics else GenerationOptions.metrics,
        tokenize,
        lowercase,
        punctuation,
        comma_separated(weights, "--weights", float),
        smooth,
        rouge_tokenize,
        stem,
    )
    references = [InputPath(path) for path in ref or ()]
    run(
        lambda job: evaluate_generation_files(job, options, references),
        truth,
        predictions,
        inputs,
        review,
        pred_col=pred_col,
        id_col=id_col,
        other_inputs=ref or (),
    )


def qa(
    truth: TruthPath,
    predictions: PredictionPaths = None,
    *,
    rules: Annotated[
        str, scoring_option("squad-v1, squad-v2, mlqa-zh or cmrc.", metavar="NAME", default=True)
    ] = "auto",
    pred_col: PredCol = None,
    id_col: IdCol = None,
    inputs: Inputs,
    review: Review,
) -> None:
    """Short answers: exact match and token F1.

    Example: reporter qa dev-v2.0.json predictions.json -o report.html
    """
    from reporter._api.qa import evaluate_qa_files

    run(
        lambda job: evaluate_qa_files(job, rules),
        truth,
        predictions,
        inputs,
        review,
        pred_col=pred_col,
        id_col=id_col,
    )
