"""Classification: tables to checked input."""
