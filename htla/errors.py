"""The exception for bad input, as opposed to a bug."""


class InputError(ValueError):
    """Data or a setting that cannot be used.

    Parameters
    ----------
    message : str
        One line that names the cause.

    Examples
    --------
    >>> import htla
    >>> try:
    ...     htla.run(k=0)
    ... except htla.InputError as error:
    ...     print(error)
    k must be a whole number from 1 to 1,000,000, not 0.
    """
