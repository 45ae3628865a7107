"""Tokenizers and the n-gram kernel."""
