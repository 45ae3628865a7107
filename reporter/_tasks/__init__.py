"""A folder per task, and the registry that names them."""
