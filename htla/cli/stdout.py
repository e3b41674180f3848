"""A standard output on which every write succeeds whole, or fails with one line."""

import io
import os
import sys

from htla.errors import InputError

_DESCRIPTOR = 1


class _CheckedOutput(io.TextIOWrapper):
    def write(self, text: str) -> int:
        try:
            count = super().write(text)
            self.flush()
        except OSError as error:
            # What is left in the buffer would fail again when Python exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), _DESCRIPTOR)
            if isinstance(error, BrokenPipeError):
                raise
            raise InputError(f"Could not write all of the output: {error.strerror}.") from None
        return count


def check_writes() -> None:
    """Make standard output UTF-8 and buffered. Unbuffered, Python ignores a short write."""
    if sys.stdout is None:
        raise InputError("Standard output is closed.")
    if sys.stdout is sys.__stdout__:
        buffered = open(_DESCRIPTOR, "wb", closefd=False)  # noqa: SIM115
        sys.stdout = _CheckedOutput(buffered, encoding="utf-8", newline="")
