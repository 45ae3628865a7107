"""Systems on several datasets, seeds and training steps."""
