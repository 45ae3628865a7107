"""Question answering: per-item statistics and scores."""
