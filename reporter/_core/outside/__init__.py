"""What is done to a result's outside scores: adding them, checking them and lining them up."""
