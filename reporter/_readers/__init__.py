"""Files and in-memory objects to checked columns."""
