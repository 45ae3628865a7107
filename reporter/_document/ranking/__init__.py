"""Reports on runs and candidate lists."""
