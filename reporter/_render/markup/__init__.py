"""Blocks as HTML, shared by the page, the PDF, the inline display and the widget."""
