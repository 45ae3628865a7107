"""The one error that bad input raises."""


class InputError(ValueError):
    """The input cannot be evaluated. The message names the place, the cause and the remedy."""

    __module__ = "reporter"


class EmptyInput(InputError):
    """A file has no rows. Among the parts of a larger input, that is no fault."""
