"""The cache of jobs' results and checkpoints. Losing any of it costs only time."""

import hashlib
import json
import logging
import sqlite3
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import diskcache
from cachetools import LRUCache

from htla.experiments.engine.job import Checkpoint, Job
from htla.experiments.splits import Splits
from htla.features import embeddings
from htla.io.files import cache_folder

log = logging.getLogger(__name__)

MAX_RESULT_BYTES, MAX_CHECKPOINT_BYTES = 200_000_000, 200_000_000
MEMORY_SHARE = 0.05  # Of those bounds.
_PRESENTATION = {"analysis", "reporting", "teaching", "cli", "dashboard"}
_LIBRARIES = "numpy", "rapidfuzz", "regex", "scikit-learn", "scipy"


@cache
def code_version(package: Path = Path(__file__).parents[2]) -> str:
    """A digest of the files that can change a result, so that nobody has to remember to bump it."""
    digest = hashlib.sha256()
    for path in sorted([*package.rglob("*.py"), *package.rglob("*.tsv")], key=Path.as_posix):
        if path.relative_to(package).parts[0] not in _PRESENTATION:
            digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()[:16]


def job_key(splits: Splits, job: Job) -> str:
    return f"{splits.corpus.content.key} {job!r}"


class Cache:
    """Results and checkpoints, bounded apart so that large checkpoints evict no result."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or cache_folder()
        self.results = Store(self.folder / "results", MAX_RESULT_BYTES)
        self.checkpoints = Store(self.folder / "checkpoints", MAX_CHECKPOINT_BYTES)

    def checkpoint_before(self, splits: Splits, job: Job) -> Checkpoint:
        """The checkpoint that this job continues from, if it is still kept."""
        previous = job.previous if job.is_cacheable else None
        return self.checkpoints.get(job_key(splits, previous)) if previous else None

    def keep_checkpoint(self, splits: Splits, job: Job, checkpoint: Checkpoint) -> None:
        """Keep a job's checkpoint in place of the one that it continued from."""
        if checkpoint and job.is_cacheable:
            replacing = job_key(splits, job.previous) if job.previous else None
            self.checkpoints.put(job_key(splits, job), checkpoint, replacing)


class _JSONOnlyDisk(diskcache.JSONDisk):  # type: ignore[misc]
    def fetch(self, mode: int, *stored: Any) -> Any:
        # JSONDisk would still unpickle a row that says that it is a pickle.
        return super().fetch(mode, *stored) if mode == diskcache.core.MODE_RAW else None


class Store:
    """JSON values on disk, with the latest in memory too. The least recently used go first."""

    def __init__(self, folder: Path, max_bytes: int) -> None:
        self.folder, self._max_bytes = folder, max_bytes
        self._versions = [code_version(), *map(version, _LIBRARIES), embeddings.model_name()]
        self._memory: LRUCache[str, Any] = LRUCache(
            MEMORY_SHARE * max_bytes, getsizeof=lambda value: len(json.dumps(value))
        )
        self._lock = threading.Lock()
        self._disk: diskcache.Cache | None = None
        self._warned = False

    def get(self, key: str) -> Any:
        """The value, or None if it is missing or damaged."""
        with self._lock, suppress(KeyError):
            return self._memory[key]
        digest = self._digest(key)
        with suppress(OSError, TypeError, ValueError, zlib.error):
            stored_digest, value = self._on_disk(lambda disk: disk.get(digest))
            if stored_digest == digest:
                self._remember(key, value)
                return value
        return None

    def put(self, key: str, value: Any, replacing: str | None = None) -> None:
        """Store the value, and drop the entry that it makes needless."""
        self._remember(key, value, replacing)
        digest = self._digest(key)
        try:
            self._on_disk(lambda disk: disk.set(digest, [digest, value]))
            if replacing:
                self._on_disk(lambda disk: disk.delete(self._digest(replacing)))
        except OSError as error:
            if not self._warned:
                log.warning("Could not write to the cache in %s: %s.", self.folder, error)
            self._warned = True

    def _remember(self, key: str, value: Any, replacing: str | None = None) -> None:
        with self._lock, suppress(ValueError):  # A value that is too large stays on disk.
            self._memory.pop(replacing or key, None)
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
        return diskcache.Cache(
            self.folder,
            timeout=5,
            disk=_JSONOnlyDisk,
            size_limit=self._max_bytes,
            eviction_policy="least-recently-used",
            disk_compress_level=0,  # Checkpoints hardly shrink, and zlib still adds its checksum.
            disk_min_file_size=2**30,  # Every value goes in the database, so none is half written.
            sqlite_mmap_size=0,  # A mapped file that is cut short would kill the process.
        )
