"""Reports on question answering."""
