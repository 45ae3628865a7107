"""Blocks to HTML, PDF, notebooks, widgets and text."""
