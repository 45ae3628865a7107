"""Classification reports."""
