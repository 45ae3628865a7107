"""The first stage: a path becomes unpacked, decoded bytes."""
