"""Five seeds of a small neural network, with and without character n-grams, on three data sets."""

import json
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline, make_union

from .files import read_columns, read_lines, write_columns

SEEDS = range(5)
WORDS = {"analyzer": "word"}
CHARACTERS = {"analyzer": "char_wb", "ngram_range": (2, 4)}
SYSTEMS = {"words": [WORDS], "words+chars": [WORDS, CHARACTERS]}


def regenerate(folder: Path) -> None:
    """Take each test set from the other examples, and write the predictions of every run."""
    messages = [read_columns(folder.parent / f"intents/{split}.csv") for split in ("train", "test")]
    passages = [json.loads(line) for line in read_lines(folder.parent / "search/passages.jsonl")]
    articles = {
        "text": [passage["text"] for passage in passages],
        "topic": [passage["id"].rpartition("-")[0] for passage in passages],
    }
    queries = read_columns(folder.parent / "search/queries.tsv", delimiter="\t")
    datasets = {
        "intent": (*messages, "label"),
        "channel": (*messages, "channel"),
        "topic": (articles, queries, "topic"),
    }
    for dataset, (train, test, target) in datasets.items():
        for system, features in SYSTEMS.items():
            (folder / dataset / system).mkdir(parents=True, exist_ok=True)
            for seed in SEEDS:
                model = make_pipeline(
                    make_union(*(TfidfVectorizer(**each) for each in features)),
                    MLPClassifier((32,), batch_size=16, learning_rate_init=0.005, random_state=seed),
                )
                predicted = model.fit(train["text"], train[target]).predict(test["text"])
                write_columns(
                    folder / dataset / system / f"seed{seed}.csv", {"id": test["id"], "prediction": predicted}
                )
        write_columns(
            folder / dataset / "test.csv", {"id": test["id"], "text": test["text"], "label": test[target]}
        )
