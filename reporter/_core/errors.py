"""The one error that bad input raises."""


class InputError(ValueError):
    """The input cannot be evaluated. The message names the place, the cause and the remedy."""

    __module__ = "reporter"
