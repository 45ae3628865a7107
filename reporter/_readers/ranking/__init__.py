"""Judgments, runs and candidate lists."""
