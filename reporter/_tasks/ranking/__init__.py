"""Ranking and candidate selection."""
