"""Text generation: the sections and examples of its reports."""
