"""The folders in which htla keeps a user's files. No other account can look into them."""

import os
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from htla.errors import InputError

_HEX = "[0-9a-f]"


@dataclass(frozen=True)
class Folder:
    variable: str
    default: Callable[[], Path]
    entries: tuple[str, ...]  # Patterns of all that htla puts there.
    personal: tuple[str, ...]  # And of the files that come from a user's documents.

    def named(self) -> Path:
        return Path(os.environ.get(self.variable) or self.default()).expanduser()

    def private(self) -> Path:
        """The named folder, made private. If it is not htla's alone, a private one inside it."""
        named = self.named()
        if sys.platform == "win32":  # A profile is private there, and modes mean nothing.
            return named
        inner = named / f"htla-{os.getuid()}"
        with suppress(OSError):
            make_private(named)
            if not os.path.lexists(inner) and self._is_ours(named):
                _close(named)
                return named
        with suppress(OSError):  # Whoever writes there next fails too, and says why.
            make_private(inner)
            if inner.is_symlink() or not _is_own(inner):
                raise InputError(f"{inner} is not yours. Name another folder in {self.variable}.")
            _close(inner)
            self._move_personal_files(named, inner)
        return inner

    def _is_ours(self, folder: Path) -> bool:
        """Whether closing the folder to other accounts takes nothing from anybody."""
        mode = folder.stat().st_mode
        if not _is_own(folder):
            return False
        if folder == self.default() or not mode & 0o077:
            return True
        is_for_sharing = mode & (stat.S_ISVTX | stat.S_ISGID)
        return not is_for_sharing and all(
            _is_own(path) and any(map(path.match, (*self.entries, ".*.part", ".DS_Store")))
            for path in folder.iterdir()
        )

    def _move_personal_files(self, named: Path, inner: Path) -> None:
        for path in [path for pattern in self.personal for path in named.glob(pattern)]:
            moved = inner / path.relative_to(named)
            with suppress(OSError):
                if _is_own(path) and not path.is_symlink() and not moved.exists():
                    _close(path)
                    make_private(moved.parent)
                    path.rename(moved)


CACHE = Folder(
    "HTLA_CACHE",
    lambda: platformdirs.user_cache_path("htla"),
    (
        *("results", "fits", "written", "gatitos", "nusax", "sib200", "r52"),
        *("cls-acl10-processed*", "rcv1rcv2aminigoutte*", "reuters+rcv1+rcv2+*"),
    ),
    ("results/cache.db*", "fits/cache.db*", f"written/{_HEX * 64}"),
)
PROJECTS = Folder(
    "HTLA_PROJECTS",
    lambda: platformdirs.user_data_path("htla") / "projects",
    ("*.htla", "*.htla-journal", "deleted", "uploads"),
    (f"{_HEX * 32}.htla*", "deleted/*.htla*", f"uploads/{_HEX * 32}-*"),
)
cache_folder, projects_folder = CACHE.private, PROJECTS.private


def make_private(folder: Path) -> None:
    """Make a folder for its owner alone, and likewise those above it that are missing."""
    if not folder.is_dir():
        make_private(folder.parent)
        folder.mkdir(0o700, exist_ok=True)


def _is_own(path: Path) -> bool:
    return path.stat().st_uid == os.getuid()


def _close(path: Path) -> None:
    """If other accounts have any access to this, take it away, and from all that is inside."""
    if path.stat().st_mode & 0o077:
        for each in [path, *(inside for inside in path.rglob("*") if not inside.is_symlink())]:
            if _is_own(each):
                each.chmod(each.stat().st_mode & 0o700)
