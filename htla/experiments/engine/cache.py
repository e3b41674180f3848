"""Finished pieces of studies, on disk. Losing any of it costs only time."""

import hashlib
import json
import logging
import os
import uuid
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from htla.datasets.storage import cache_folder
from htla.features import embeddings

log = logging.getLogger(__name__)

MOST_BYTES = 50_000_000
BLOCK = 4_096  # What even the smallest file takes on disk.
_OWN_FILES = "[0-9a-f]" * 32 + ".*"  # Nothing else in the folder is ever deleted.
_PRESENTATION = {"reporting", "cli", "dashboard"}
_LIBRARIES = "numpy", "regex", "scikit-learn", "scipy"


@cache
def code_version(package: Path = Path(__file__).parents[2]) -> str:
    """A digest of the files that can change a result, so that nobody has to remember to bump it."""
    digest = hashlib.sha256()
    for path in sorted([*package.rglob("*.py"), *package.rglob("*.tsv")], key=Path.as_posix):
        if path.relative_to(package).parts[0] not in _PRESENTATION:
            digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()[:16]


@cache
def _library_versions() -> list[str]:
    return [version(name) for name in _LIBRARIES]


class Cache:
    """One checksummed JSON file an entry. The least recently used go first."""

    def __init__(self, most_bytes: int = MOST_BYTES) -> None:
        self.folder = cache_folder() / "studies"
        self._most_bytes = most_bytes
        self._versions = [code_version(), *_library_versions(), embeddings.model_name()]
        self._room = 0
        self._writable = True

    def get(self, key: str) -> Any:
        """None if the entry is missing or damaged."""
        path = self._path(key)
        try:
            checksum, _, body = path.read_bytes().partition(b"\n")
        except OSError:
            return None
        if checksum != _checksum(path, body):
            return None
        with suppress(OSError):
            os.utime(path)
        return json.loads(body)

    def put(self, key: str, value: Any) -> None:
        path, body = self._path(key), json.dumps(value).encode()
        entry = _checksum(path, body) + b"\n" + body
        draft = path.with_suffix(f".{uuid.uuid4().hex}")
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(entry)
            draft.replace(path)
            self._room -= _on_disk(len(entry))
            if self._room < 0:
                self._prune()
        except OSError as error:
            if self._writable:
                log.warning("Could not write to the cache in %s: %s.", self.folder, error.strerror)
            self._writable = False

    def _path(self, key: str) -> Path:
        name = hashlib.sha256(json.dumps([self._versions, key]).encode()).hexdigest()[:32]
        return self.folder / f"{name}.entry"

    def _prune(self) -> None:
        """Down to nine tenths of the bound, so that the folder is seldom listed."""
        found = []
        for path in self.folder.glob(_OWN_FILES):
            with suppress(FileNotFoundError):  # Another study may be pruning too.
                status = path.stat()
                found.append((status.st_mtime_ns, _on_disk(status.st_size), path))
        self._room = self._most_bytes
        total = 0
        for _, size, path in sorted(found, reverse=True):
            total += size
            if total > 0.9 * self._most_bytes:
                path.unlink(missing_ok=True)
            else:
                self._room -= size


def _checksum(path: Path, body: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + body).hexdigest().encode()


def _on_disk(size: int) -> int:
    return -(-size // BLOCK) * BLOCK
