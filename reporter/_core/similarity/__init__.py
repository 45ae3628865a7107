"""Graded similarity."""
