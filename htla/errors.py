"""The exception for bad input, as opposed to a bug."""


class InputError(ValueError):
    """Bad input. The message is one line that names the cause."""
