"""Ranked retrieval and candidate lists."""
