"""Similarity has no options."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SimilarityOptions:
    pass
