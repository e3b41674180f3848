"""The one kind of error that is the input's fault rather than the program's."""


class InputError(ValueError):
    """Bad input. The message is one line that names the cause."""
