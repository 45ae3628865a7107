"""Several systems on one test set."""
