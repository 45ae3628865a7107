"""Ranking and candidate selection: the sections and examples of its reports."""
