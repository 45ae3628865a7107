"""Scores that were computed elsewhere, with a value per item, and the logs of evaluation harnesses."""
