"""Question answering: the sections and examples of its reports."""
