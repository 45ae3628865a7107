"""Similarity: per-item statistics and scores."""
