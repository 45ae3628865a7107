"""Classification: per-item statistics and scores."""
