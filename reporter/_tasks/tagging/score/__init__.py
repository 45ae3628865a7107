"""Tagging: entities, how the two sides pair, and their scores."""
