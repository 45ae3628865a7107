"""The models behind the example outputs: one module per data set, each with `regenerate(folder)`."""
