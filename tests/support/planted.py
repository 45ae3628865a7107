"""Test sets with a fault planted in them, for tests and benchmarks of the diagnosis."""

import numpy as np

import reporter

ENGLISH = [f"w{number}" for number in range(2000)]
CHINESE = [chr(0x4E00 + 2 * number) + chr(0x5E00 + number % 700) for number in range(2000)]
PLANTED = {"en": "refund", "zh": "退货"}


def with_word(seed, lang="en", *, count=3000, holders=100, extra_error=0.3):
    """Three classes with error rates of their own. The first `holders` items have the word."""
    rng = np.random.default_rng(seed)
    vocabulary, gap = (np.array(ENGLISH), " ") if lang == "en" else (np.array(CHINESE), "")
    frequencies = 1 / np.arange(1, len(vocabulary) + 1)
    words = vocabulary[rng.choice(len(vocabulary), (count, 12), p=frequencies / frequencies.sum())]
    texts = [gap.join(row) for row in words.tolist()]
    texts[:holders] = [gap.join((text, PLANTED[lang])) for text in texts[:holders]]
    truth = rng.choice(3, count, p=[0.6, 0.3, 0.1])
    error = np.array([0.1, 0.2, 0.4])[truth] + extra_error * (np.arange(count) < holders)
    return reporter.evaluate_classification(truth, (truth + (rng.random(count) < error)) % 3, texts=texts)


def with_flips(seed, *, count=3000, classes=5, flips=100, skill=3.0):
    """Labels, of which the first `flips` are wrong, and the probabilities of a model that knows the truth."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(classes, size=count)
    odds = np.exp(1.5 * (rng.normal(size=(count, classes)) + skill * np.eye(classes)[truth]))
    labels = truth.copy()
    labels[:flips] = (truth[:flips] + rng.integers(1, classes, flips)) % classes
    return labels, odds / odds.sum(axis=1, keepdims=True)
