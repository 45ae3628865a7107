"""The third stage: which column of a table plays which role."""
