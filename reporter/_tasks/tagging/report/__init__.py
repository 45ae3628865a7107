"""Tagging: sections, examples and explorer tabs."""
