"""Statistics, scores and findings. No I/O and no presentation."""
