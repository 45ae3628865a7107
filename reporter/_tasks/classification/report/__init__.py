"""Classification: the sections and examples of its reports."""
