"""Files and in-memory objects as checked columns, for any task.

The stages are `source` (bytes), `tables` (columns), `roles` (which column is which) and `join` (which row is
which). `formats` picks the parser for a file, and `layouts` holds those for other people's layouts. `cells`
reads a column's values as strings, ids, numbers or lists. The other modules are shared by all stages.
"""
