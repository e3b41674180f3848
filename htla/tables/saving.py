"""Putting a file on disk whole, without destroying what a person made.

The cache keeps, for each path, the digest of what htla last wrote there or wholly took in.
Losing that record costs only a needless backup.
"""

import filecmp
import hashlib
import logging
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from htla.errors import InputError
from htla.folders import cache_folder, make_private
from htla.tables.files import SQLITE_SIGNATURE

log = logging.getLogger(__name__)


@contextmanager
def atomic_write(path: Path, *, private: bool = False) -> Iterator[Path]:
    """A temporary path to write to, which replaces `path` only if the block succeeds."""
    temporary = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        temporary.touch(0o600 if private else 0o666)
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def check_writable(path: Path, *inputs: str | Path | None) -> None:
    """Make the file's folder, and fail before hours go into what the file is to hold."""
    check_distinct(path, *inputs)
    with _write_errors(path):
        if not os.path.lexists(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
            path.unlink()
        elif not path.is_fifo():  # Closing a pipe would end it for its reader.
            path.open("a").close()


def check_distinct(path: Path, *inputs: str | Path | None) -> None:
    """Refuse to write over a project, or over one of the command's inputs."""
    with _write_errors(path):
        if path.is_file():
            with path.open("rb") as file:
                is_project = file.read(len(SQLITE_SIGNATURE)) == SQLITE_SIGNATURE
            given = (each for each in inputs if each and os.path.exists(each))  # noqa: PTH110
            if is_project or any(map(path.samefile, given)):
                raise InputError(f"{path} is a project or the input, and is left as it is.")


def save(path: Path, content: bytes) -> None:
    """Write a file atomically. An earlier one that may hold somebody's work gets another name."""
    with _write_errors(path):
        if path.exists() and not path.is_file():  # Such as a pipe.
            path.write_bytes(content)
            return
        real = Path(os.path.realpath(path))
        with atomic_write(real) as temporary:
            with temporary.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())  # A network share may report a full disk only now.
            if real.exists():
                shutil.copymode(real, temporary)
                if not (is_replaceable(real) or filecmp.cmp(real, temporary, shallow=False)):
                    backup = real.rename(_backup_path(real))
                    log.warning(
                        "%s may hold your own work, so it is kept as %s.", path, backup.name
                    )
    mark_replaceable(path, content)


def mark_replaceable(path: Path, content: bytes) -> None:
    """Note that the file holds nothing of its own, as long as this is its content."""
    with suppress(OSError):
        make_private(_record(path).parent)
        _record(path).touch(0o600)
        _record(path).write_bytes(hashlib.sha256(content).digest())


def is_replaceable(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        is_empty = not path.stat().st_size
        return (
            is_empty or _record(path).read_bytes() == hashlib.file_digest(file, "sha256").digest()
        )
    return False


def _record(path: Path) -> Path:
    name = hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()
    return cache_folder() / "written" / name


def _backup_path(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}.kept-{number}") for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


@contextmanager
def _write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Could not write {path}: {error.strerror}.") from None
