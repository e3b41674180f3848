"""The cache of jobs' results. Losing any of it costs only time."""

import hashlib
import json
import logging
import sqlite3
import threading
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import diskcache
from cachetools import LRUCache

from htla.compute.job import Job, JobResult
from htla.compute.splits import Splits
from htla.features import embeddings
from htla.folders import cache_folder, make_private

log = logging.getLogger(__name__)

MAX_RESULT_BYTES = 200_000_000
MEMORY_SHARE = 0.05  # Of a store's bound.
_PRESENTATION = {"analysis", "reporting", "teaching", "cli", "dashboard"}
_LIBRARIES = "numpy", "rapidfuzz", "regex", "scikit-learn", "scipy"


@cache
def code_version(package: Path = Path(__file__).parents[1]) -> str:
    """A digest of the files that can change a result, so that nobody has to remember to bump it."""
    digest = hashlib.sha256()
    for path in sorted([*package.rglob("*.py"), *package.rglob("*.tsv")], key=Path.as_posix):
        if path.relative_to(package).parts[0] not in _PRESENTATION:
            digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()[:16]


class _BytesDisk(diskcache.JSONDisk):  # type: ignore[misc]
    """Keys as JSON and values as plain bytes. A row that says that it is a pickle is missing."""

    store = diskcache.Disk.store

    def fetch(self, mode: int, filename: str, value: Any, read: bool) -> Any:
        return value if mode == diskcache.core.MODE_RAW else None


class Store:
    """Bytes on disk, with the latest in memory too. The least recently used go first."""

    def __init__(self, folder: Path, max_bytes: int) -> None:
        self.folder, self._max_bytes = folder, max_bytes
        self._versions = [code_version(), *map(version, _LIBRARIES), embeddings.model_name()]
        self._memory: LRUCache[str, bytes] = LRUCache(MEMORY_SHARE * max_bytes, getsizeof=len)
        self._lock = threading.Lock()
        self._disk: diskcache.Cache | None = None
        self._warned = False

    def read(self, key: str) -> bytes | None:
        """The value, or None if it is missing or damaged."""
        with self._lock, suppress(KeyError):
            return self._memory[key]
        digest = self._digest(key)
        with suppress(OSError):
            value, checksum = self._on_disk(lambda disk: disk.get(digest, tag=True))
            if isinstance(value, bytes) and checksum == _checksum(digest, value):
                self._remember(key, value)
                return value
        return None

    def write(self, values: Mapping[str, bytes]) -> None:
        """Store these values by their keys, in one transaction."""

        def write(disk: diskcache.Cache) -> None:
            with disk.transact():
                for key, value in values.items():
                    disk.set(digest := self._digest(key), value, tag=_checksum(digest, value))

        for key, value in values.items():
            self._remember(key, value)
        try:
            self._on_disk(write)
        except OSError as error:
            if not self._warned:
                log.warning("Could not write to the cache in %s: %s.", self.folder, error)
            self._warned = True

    def _remember(self, key: str, value: bytes) -> None:
        with self._lock, suppress(ValueError):  # A value that is too large stays on disk.
            self._memory[key] = value

    def _digest(self, key: str) -> str:
        return hashlib.sha256(json.dumps([self._versions, key]).encode()).hexdigest()[:32]

    def _on_disk(self, action: Callable[[diskcache.Cache], Any], retry: bool = True) -> Any:
        """The action's result. A database that was deleted or damaged is started afresh."""
        try:
            disk = self._disk = self._open() if self._disk is None else self._disk
            return action(disk)
        except (sqlite3.Error, diskcache.Timeout) as error:
            self._disk = None
            if not retry:
                raise OSError(str(error) or "it is locked") from None
            if type(error) is sqlite3.DatabaseError:  # Its subclasses say nothing of the content.
                for path in self.folder.glob("cache.db*"):
                    path.unlink(missing_ok=True)
            return self._on_disk(action, retry=False)

    def _open(self) -> diskcache.Cache:
        make_private(self.folder)
        with suppress(FileExistsError):  # SQLite gives its other files the mode of this one.
            (self.folder / "cache.db").touch(0o600, exist_ok=False)
        return diskcache.Cache(
            self.folder,
            timeout=5,
            disk=_BytesDisk,
            size_limit=self._max_bytes,
            eviction_policy="least-recently-used",
            cull_limit=2,  # For each write. A store of large fits may hold only a few.
            disk_min_file_size=2**30,  # Every value goes in the database, so none is half written.
            sqlite_mmap_size=0,  # A mapped file that is cut short would kill the process.
        )


def _checksum(digest: str, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(digest.encode()))


class Cache(Store):
    """The store of jobs' results, as JSON."""

    def __init__(self, folder: Path | None = None) -> None:
        super().__init__((folder or cache_folder()) / "results", MAX_RESULT_BYTES)

    def get(self, splits: Splits, job: Job) -> JobResult | None:
        stored = job.is_cacheable and self.read(_key(splits, job))
        return JobResult(*json.loads(stored)) if stored else None

    def put(self, splits: Splits, results: Mapping[Job, JobResult]) -> None:
        if jobs := [job for job in results if job.is_cacheable]:
            self.write({_key(splits, job): json.dumps(results[job]).encode() for job in jobs})


def _key(splits: Splits, job: Job) -> str:
    return f"{splits.corpus.content.key} {job!r}"
