"""A user's file, what they said about it, and the limits on it."""

import gzip
import io
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from htla.errors import InputError

MAX_BYTES = 500_000_000  # Of a file, and of what it unpacks to.
MAX_ROWS = 1_000_000
MAX_COLUMNS = 1_000
MAX_CELL = 1_000_000  # Characters.

Line = tuple[int, list[str]]  # Where a row starts, and its cells.


@dataclass(frozen=True)
class ReadOptions:
    """What the user has said about a file. The rest is found out."""

    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    columns: tuple[tuple[str, str], ...] = ()  # Our name for a column, and the file's.


AUTO_DETECT = ReadOptions()


class File(NamedTuple):
    name: str
    content: bytes

    @classmethod
    def at(cls, path: Path) -> "File":
        try:
            with path.open("rb") as file:
                check_size(str(path), path.stat().st_size)
                return cls(str(path), file.read(MAX_BYTES + 1))
        except OSError as error:
            raise InputError(f"Could not read {path}: {error.strerror}.") from None

    def unpacked(self) -> bytes:
        check_size(self.name, len(self.content))
        if not self.content.startswith(b"\x1f\x8b"):
            return self.content
        try:
            with gzip.open(io.BytesIO(self.content)) as packed:
                # Seeking keeps nothing, so a file that is too large costs no memory.
                check_size(f"{self.name}, unpacked,", packed.seek(MAX_BYTES + 1))
                packed.seek(0)
                return packed.read()
        except (OSError, EOFError, zlib.error):
            raise InputError(f"{self.name} is a damaged or incomplete gzip file.") from None


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{name} is larger than the limit of {MAX_BYTES / 1e6:,g} MB.")
