"""Classification: what can be wrong with a result."""
