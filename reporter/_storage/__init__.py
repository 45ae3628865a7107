"""The saved-result format."""
