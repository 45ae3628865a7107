"""Ranking and candidate selection: tables to checked input."""
