"""Text generation: per-item statistics and scores."""
