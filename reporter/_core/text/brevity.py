"""BLEU's brevity penalty."""

import numpy as np

from reporter._core.arrays import Floats, Ints, ratio
from reporter._core.text.batches import Pairing


def closest_lengths(lengths: Ints, pairing: Pairing) -> Ints:
    """For each item, the length of the reference closest to the prediction's; the shorter of two."""
    predicted, reference = pairing.sides(lengths)
    return reference[pairing.best(-2 * np.abs(reference - predicted) - (reference > predicted))]


def brevity_penalty(length_ratio: Floats) -> Floats:
    return np.exp(np.minimum(1 - ratio(1, length_ratio, np.inf), 0))
