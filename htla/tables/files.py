"""An input file, the options for reading it, and the limits on its size."""

import gzip
import io
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from htla import settings
from htla.errors import InputError, Remedy

MAX_BYTES = 500_000_000  # Of a file, and of what it unpacks to.
MAX_ROWS = 1_000_000
MAX_COLUMNS = 2_500  # Our predictions may have two for each class.
MAX_CELLS = 100_000_000  # Of a sheet, up to the last filled one in each row.
MAX_CELL = 1_000_000  # Characters.

DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|"}
SQLITE_SIGNATURE = b"SQLite format 3\0"  # How a project file starts.


class ReadOptions(NamedTuple):
    """The user's options for reading a table. Whatever is left out is detected."""

    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | tuple[str, ...] | None = None  # As typed, with commas, or the exact titles.
    columns: Mapping[str, str] = {}  # The file's title for our name. Empty if it has none.
    header_lines: Mapping[str, int] = {}  # By sheet.
    label_columns: str | Sequence[str] = ()  # As typed, with commas, or the exact titles.
    several_labels: bool | None = None

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "ReadOptions":
        """From a command's flags, or the same keywords in the library."""
        columns: dict[str, str] = {}
        for entry in settings.parse_list(options["columns"]) if options["columns"] else []:
            name, equals, title = (part.strip() for part in entry.partition("="))
            if not equals or name not in ("id", "source", "target", "label", "text"):
                cause = f"Entries look like source=English, not {entry!r}. Check "
                raise InputError(cause, Remedy("columns"), ".")
            if columns.setdefault(name, title) != title:
                cause = f"Only one column can be the {name}, not {columns[name]!r} and {title!r}. "
                raise InputError(cause, "Check ", Remedy("columns"), ".")
        delimiter = (DELIMITERS | {r"\t": "\t"}).get(options["delimiter"], options["delimiter"])
        several = options.get("several_labels")
        return cls(
            options["encoding"],
            delimiter,
            options["sheet"],
            columns,
            label_columns=options.get("label_columns") or (),
            several_labels=settings.read("several_labels", settings.SEVERAL_LABELS, several),
        )

    def title(self, name: str) -> str:
        return self.columns.get(name, name)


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


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{name} is larger than the limit of {MAX_BYTES / 1e6:,g} MB.")
