"""Logistic regression on TF-IDF features and on MiniLM embeddings."""

from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from .files import decimals, read_columns, write_columns
from .pretrained import embed


def regenerate(folder: Path) -> None:
    """Fit on train.csv and write predictions and class probabilities for test.csv."""
    train, test = read_columns(folder / "train.csv"), read_columns(folder / "test.csv")
    for name, features in {"tfidf": TfidfVectorizer(), "minilm": FunctionTransformer(embed)}.items():
        model = make_pipeline(features, LogisticRegression(C=10, max_iter=1000))
        probabilities = model.fit(train["text"], train["label"]).predict_proba(test["text"])
        columns = {"id": test["id"], "prediction": model.classes_[probabilities.argmax(axis=1)]}
        for label, column in zip(model.classes_, probabilities.T, strict=True):
            columns[label] = decimals(column, places=6)
        write_columns(folder / f"{name}.csv", columns)
