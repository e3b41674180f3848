"""A guard for the few computations that need a dense matrix."""

from contextlib import suppress
from pathlib import Path

import psutil

from htla.errors import InputError

_CONTAINER_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"


def available() -> int:
    """Bytes that this process could still take. Inside a container, psutil sees the whole host."""
    free = int(psutil.virtual_memory().available)
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            free = min(free, int(Path(path).read_text()) - psutil.Process().memory_info().rss)
    return free


def require(what: str, rows: int, columns: int, copies: int, remedy: str) -> None:
    """Refuse, before anything is allocated, `copies` float64 matrices that would not fit."""
    needed, free = 8 * rows * columns * copies, available()
    if needed > free:
        raise InputError(
            f"{what} needs about {needed / 1e9:,.1f} GB for a dense {rows:,} × {columns:,} matrix, "
            f"and {free / 1e9:,.1f} GB are free. {remedy}"
        )
