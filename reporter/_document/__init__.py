"""What a report says, as frozen blocks."""
