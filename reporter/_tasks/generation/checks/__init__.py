"""Text generation: its findings."""
