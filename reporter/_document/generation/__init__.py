"""Reports on generated text."""
