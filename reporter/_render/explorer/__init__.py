"""The explorer: its data for the HTML file, and its server in a notebook."""
