"""Checked strings, ids, numbers and lists from the cells of a column."""
