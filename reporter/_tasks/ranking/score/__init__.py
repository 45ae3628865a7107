"""Ranking and candidate selection: per-item statistics and scores."""
