"""One small file for each outside layout."""
