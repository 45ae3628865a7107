"""Tagging: tags, spans and tokens from files and from memory."""
