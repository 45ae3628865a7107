"""Ranking and candidate selection: what is worth checking."""
