"""The `reporter` command."""
