"""BLEU, chrF, ROUGE, WER and the paired test, beside the peers."""

import tempfile
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks.harness import Work, race
from benchmarks.prose import read_pairs, write_pairs

_ROUGE = ("rouge1", "rouge2", "rougeL", "rougeLsum")


def ours(path: Path, metrics: tuple[str, ...]) -> Work:
    from reporter import evaluate_generation

    references, predictions = read_pairs(path)
    return lambda: evaluate_generation(references=references, predictions=predictions, metrics=metrics).scores


def sacrebleu(path: Path, key: str) -> Work:
    from sacrebleu import BLEU, CHRF

    references, predictions = read_pairs(path)
    metric = BLEU() if key == "bleu" else CHRF()
    return lambda: {key: metric.corpus_score(predictions, [references]).score / 100}


def bleuscore(path: Path) -> Work:
    from bleuscore import compute

    references, predictions = read_pairs(path)
    nested = [[reference] for reference in references]
    return lambda: {"bleu": compute(references=nested, predictions=predictions)["bleu"]}


def rouge_score(path: Path) -> Work:
    from rouge_score.rouge_scorer import RougeScorer

    references, predictions = read_pairs(path)

    def work() -> dict[str, float]:
        rows = list(map(RougeScorer(list(_ROUGE)).score, references, predictions))
        return {key: fmean(row[key].fmeasure for row in rows) for key in _ROUGE}

    return work


def rouge_rust(path: Path) -> Work:
    from fast_rouge import score_batch_flat

    references, predictions = read_pairs(path)

    def work() -> dict[str, float]:
        columns = score_batch_flat(references, predictions)
        return {key: fmean(getattr(columns, f"{key}_fmeasure")) for key in _ROUGE[:3]}

    return work


def jiwer(path: Path) -> Work:
    from jiwer import process_words

    references, predictions = read_pairs(path)
    return lambda: {"wer": process_words(references, predictions).wer}


def our_paired_test(path: Path) -> Work:
    from reporter import compare, evaluate_generation

    references, systems = _two_systems(path)

    def work() -> dict[str, float]:
        score = partial(evaluate_generation, references=references, metrics=["bleu"])
        table = compare({name: score(predictions=lines) for name, lines in systems.items()}).table()
        return {"bleu": table.set_index(["system", "metric"]).loc[("new", "bleu"), "score"]}

    return work


def sacrebleu_paired_test(path: Path) -> Work:
    from sacrebleu import BLEU
    from sacrebleu.significance import PairedTest

    references, systems = _two_systems(path)

    def work() -> dict[str, float]:
        test = PairedTest(list(systems.items()), {"BLEU": BLEU()}, [references], "bs", n_samples=1000)
        return {"bleu": test()[1]["BLEU"][1].score / 100}

    return work


def _two_systems(path: Path) -> tuple[list[str], dict[str, list[str]]]:
    references, predictions = read_pairs(path)
    return references, {"baseline": predictions, "new": [line.partition(" ")[2] for line in predictions]}


def run(scale: float) -> None:
    many, few = int(100_000 * scale), int(10_000 * scale)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        segments, summaries = write_pairs(folder, many), write_pairs(folder, few, tokens=60, sentences=3)
        race(
            f"BLEU, {many:,} segments",
            {
                "reporter": partial(ours, metrics=("bleu",)),
                "sacrebleu": partial(sacrebleu, key="bleu"),
                "bleuscore": bleuscore,
            },
            segments,
        )
        race(
            f"chrF, {few:,} segments",
            {"reporter": partial(ours, metrics=("chrf",)), "sacrebleu": partial(sacrebleu, key="chrf")},
            write_pairs(folder, few),
        )
        race(
            f"ROUGE-1, -2, -L and -Lsum, {few:,} pairs of three lines",
            {"reporter": partial(ours, metrics=_ROUGE), "rouge-score": rouge_score},
            summaries,
        )
        race(
            "ROUGE-1, -2 and -L on the same pairs (rouge-rust has no Lsum)",
            {"reporter": partial(ours, metrics=_ROUGE[:3]), "rouge-rust": rouge_rust},
            summaries,
        )
        race(
            f"WER with its edits, {many:,} segments",
            {"reporter": partial(ours, metrics=("wer",)), "jiwer": jiwer},
            segments,
        )
        race(
            f"Paired test on BLEU, {many:,} segments, from text, 1,000 resamples",
            {"reporter": our_paired_test, "sacrebleu": sacrebleu_paired_test},
            segments,
            tolerance=1e-6,  # sacrebleu's test adds its counts in float32
        )
