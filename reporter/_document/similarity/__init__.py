"""Similarity reports."""
