"""Scores and checks for any task that counts hits, support and predictions by class."""
