"""The second stage: a file or an object in memory becomes a table."""
