"""The exception for bad input, and messages that name the setting which would mend it."""

from collections.abc import Callable
from typing import NamedTuple, Self


class Remedy(NamedTuple):
    """A setting in a message. A command shows it as a flag, and a page as a control's label."""

    setting: str
    value: str = ""

    def __str__(self) -> str:
        return f"{self.setting}={self.value!r}" if self.value else f"the keyword {self.setting}"


class Message(str):
    """A notice made of text and remedies. As a string, it names the library's keywords."""

    args: tuple[object, ...]

    def __new__(cls, *parts: object) -> Self:
        message = super().__new__(cls, "".join(map(str, parts)))
        message.args = parts
        return message


class InputError(ValueError):
    """Data or a setting that cannot be used.

    Parameters
    ----------
    *parts : str or Remedy
        Together, one line that names the cause, and any setting that would mend it.

    Examples
    --------
    >>> import htla
    >>> try:
    ...     htla.run(k=0)
    ... except htla.InputError as error:
    ...     print(error)
    k must be a whole number from 1 to 1,000,000, not 0.
    """

    def __str__(self) -> str:
        return "".join(map(str, self.args))


def worded(message: object, name: Callable[[Remedy], str]) -> str:
    """An error or a notice as text, with `name`'s words for each remedy."""
    if isinstance(message, Message | InputError):
        return "".join(worded(part, name) for part in message.args)
    return name(message) if isinstance(message, Remedy) else str(message)
