"""Sections and explorer tabs for any task that scores by class."""
