"""The public functions and classes, joining readers, core and renderers."""
