"""Entities in sentences, given as tags or as spans."""
