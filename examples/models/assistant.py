"""Three seeds each of two classifiers of Chinese voice commands."""

from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import make_pipeline

from .files import read_columns, write_columns

SYSTEMS = {"bigrams": (2, 2), "chars+bigrams": (1, 2)}


def regenerate(folder: Path) -> None:
    """Fit on train.csv and write each run's predictions for test.csv."""
    train, test = read_columns(folder / "train.csv"), read_columns(folder / "test.csv")
    for system, orders in SYSTEMS.items():
        (folder / system).mkdir(exist_ok=True)
        for seed in range(3):
            model = make_pipeline(
                TfidfVectorizer(analyzer="char", ngram_range=orders), SGDClassifier(random_state=seed)
            )
            predicted = model.fit(train["文本"], train["标签"]).predict(test["文本"])
            write_columns(folder / system / f"seed{seed}.csv", {"编号": test["编号"], "预测": predicted})
