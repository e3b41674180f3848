"""Where a corpus's files are: under HTLA_DATA, else in the user's cache, else upstream."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

from htla.datasets.download import DownloadError, DownloadProgress, download, unpack
from htla.errors import InputError
from htla.folders import CACHE, cache_folder


@dataclass(frozen=True)
class FileUpstream:
    """A server that has each file at `url/path`."""

    url: str
    checksums: Mapping[str, str]
    wrong_copy: str = ""  # The SHA-256 of a file that once went by the same name.


@dataclass(frozen=True)
class ArchiveUpstream:
    """A server that has the whole corpus in one archive."""

    url: str
    names: tuple[str, ...]  # What a user's copy may be called; a download takes the first.
    paths: frozenset[str]  # The files of every pair, so that it is unpacked only once.


def search_folders() -> list[Path]:
    data = os.environ.get("HTLA_DATA")
    caches = dict.fromkeys([cache_folder(), CACHE.named()])  # A shared one may have corpora.
    return [Path(data).expanduser(), *caches] if data else [*caches]


def published_checksums(corpus: str) -> dict[str, str]:
    """The SHA-256 of each of a corpus's files, by path."""
    text = (resources.files("htla.datasets") / "checksums" / f"{corpus}.sha256").read_text()
    return {path: digest for digest, path in map(str.split, text.splitlines())}


def find_file(*names: str, unless: str = "") -> Path | None:
    """The first file with one of these relative paths, under HTLA_DATA or else in the cache.

    One whose SHA-256 is `unless` is passed over.
    """
    paths = filter(Path.is_file, (root / name for root in search_folders() for name in names))
    return next((path for path in paths if not unless or _sha256(path) != unless), None)


def _sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@dataclass(frozen=True)
class CorpusFiles:
    """The files of one language pair, as paths inside their corpus's folder."""

    folder: str
    paths: tuple[str, ...]
    upstream: FileUpstream | ArchiveUpstream

    def missing(self) -> list[str]:
        return [path for path in self.paths if not self._find(path)]

    def on_disk(self) -> bool:
        """Whether the files can be read without the network."""
        archived = isinstance(self.upstream, ArchiveUpstream) and find_file(*self.upstream.names)
        return bool(archived) or not self.missing()

    def local_paths(self) -> list[Path]:
        return [local for path in self.paths if (local := self._find(path))]

    def _find(self, path: str) -> Path | None:
        wrong = self.upstream.wrong_copy if isinstance(self.upstream, FileUpstream) else ""
        return find_file(f"{self.folder}/{path}", unless=wrong)

    def fetch(self, progress: DownloadProgress) -> None:
        """Download or unpack the missing files into the cache."""
        missing, upstream = self.missing(), self.upstream
        if isinstance(upstream, FileUpstream):
            hint = " (and likewise the others in that folder)" if len(missing) > 1 else ""
            for path in missing:
                url, name = f"{upstream.url}/{path}", f"{self.folder}/{path}"
                _download(url, name, upstream.checksums.get(path), progress, hint)
        elif missing:
            self._fetch_archive(upstream, progress)

    def _fetch_archive(self, upstream: ArchiveUpstream, progress: DownloadProgress) -> None:
        user_copy = find_file(*upstream.names)
        archive = user_copy or _download(upstream.url, upstream.names[0], None, progress)
        try:
            unpack(archive, upstream.paths, cache_folder() / self.folder)
        finally:
            # A downloaded archive is deleted even if damaged. A user's copy is never touched.
            if not user_copy:
                archive.unlink()
        if missing := self.missing():
            raise InputError(f"{archive} does not hold {missing[0]}.")


def _download(
    url: str, name: str, sha256: str | None, progress: DownloadProgress, hint: str = ""
) -> Path:
    destination = cache_folder() / name
    try:
        download(url, destination, sha256, progress)
    except DownloadError as cause:
        raise InputError(
            f"The download failed because {cause}, so get {url} yourself "
            f"and save it as {search_folders()[0] / name}{hint}."
        ) from None
    return destination
