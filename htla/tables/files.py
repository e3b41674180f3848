"""An input file, the options for reading it, and the limits on its size."""

import gzip
import io
import os
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import platformdirs

from htla.errors import InputError

MAX_BYTES = 500_000_000  # Of a file, and of what it unpacks to.
MAX_ROWS = 1_000_000
MAX_COLUMNS = 1_000
MAX_CELL = 1_000_000  # Characters.

SQLITE_SIGNATURE = b"SQLite format 3\0"  # How a project file starts.


@dataclass(frozen=True)
class ReadOptions:
    """The user's options for reading a table. Whatever is left out is detected."""

    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | tuple[str, ...] | None = None  # A string may list several, with commas.
    columns: tuple[tuple[str, str], ...] = ()  # Our name for a column, and the file's.
    header_lines: tuple[tuple[str, int], ...] = ()  # By sheet. Line 0 says that there is no header.

    def column_title(self, name: str) -> str:
        """The file's title for our column. An empty one says that the file has none."""
        return dict(self.columns).get(name, name)


AUTO_DETECT = ReadOptions()


class File(NamedTuple):
    """A file's bytes, from disk or an upload, and the name that messages use for it."""

    name: str
    content: bytes

    @classmethod
    def from_path(cls, path: Path) -> "File":
        try:
            with path.open("rb") as file:
                check_size(str(path), path.stat().st_size)
                return cls(str(path), file.read(MAX_BYTES + 1))
        except OSError as error:
            raise InputError(f"Could not read {path}: {error.strerror}.") from None

    def decompressed(self) -> bytes:
        check_size(self.name, len(self.content))
        if not self.content.startswith(b"\x1f\x8b"):
            return self.content
        try:
            with gzip.open(io.BytesIO(self.content)) as compressed:
                # Seeking keeps nothing, so a file that is too large costs no memory.
                check_size(f"{self.name}, unpacked,", compressed.seek(MAX_BYTES + 1))
                compressed.seek(0)
                return compressed.read()
        except (OSError, EOFError, zlib.error):
            raise InputError(f"{self.name} is a damaged or incomplete gzip file.") from None


def cache_folder() -> Path:
    return Path(os.environ.get("HTLA_CACHE") or platformdirs.user_cache_dir("htla")).expanduser()


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{name} is larger than the limit of {MAX_BYTES / 1e6:,g} MB.")
