"""Scores, intervals and paired tests over any task's per-item statistics."""
