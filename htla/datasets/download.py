"""Download and unpack files. Each appears at its destination whole and verified, or not at all."""

import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path, PurePosixPath, PureWindowsPath
from time import sleep
from typing import IO

import pooch
import requests
from urllib3.exceptions import ProtocolError

from htla.errors import InputError
from htla.folders import make_private

TIMEOUT_SECONDS = 20.0
CHUNK_BYTES = 2**16
RETRY_DELAYS = (1.0, 3.0)  # Seconds before each further attempt.
TRANSIENT_STATUSES = {408, 429, 500, 502, 503, 504}

# Called with the file's name, the bytes so far, and their total where the server gives one.
DownloadProgress = Callable[[str, int, int | None], None]


class DownloadError(Exception):
    """A failed download. The message is the cause alone, as a clause."""

    def __init__(self, cause: str, *, transient: bool = False) -> None:
        super().__init__(cause)
        self.transient = transient


def download(url: str, destination: Path, sha256: str | None, progress: DownloadProgress) -> None:
    """Download one file, retrying transient failures only: pooch's own retry repeats a 404 too."""
    pooch.get_logger().setLevel("WARNING")
    downloader = partial(_transfer, destination.name, progress)
    for delay in (*RETRY_DELAYS, None):
        try:
            make_private(destination.parent)
            destination.unlink(missing_ok=True)  # With no checksum, pooch would keep a wrong copy.
            pooch.retrieve(url, sha256, destination.name, destination.parent, downloader=downloader)
            return
        except DownloadError as error:
            if delay is None or not error.transient:
                raise
            sleep(delay)
        except ValueError:
            raise DownloadError("its checksum is wrong") from None
        except OSError as error:
            raise DownloadError(str(error.__cause__ or error)) from None


@dataclass
class _ProgressBar:
    """Passes pooch's progress on. It reads the file's size, since pooch's count overshoots."""

    name: str
    path: Path
    progress: DownloadProgress
    total: int | None = None  # Set by pooch once the server has answered; 0 if unknown.

    def update(self, _size: int = 0) -> None:
        self.progress(self.name, self.path.stat().st_size, self.total or None)

    reset = close = update


def _transfer(name: str, progress: DownloadProgress, url: str, output: str, _pooch: None) -> None:
    """One attempt, into pooch's temporary file."""
    bar = _ProgressBar(name, Path(output), progress)
    # Uncompressed, so that the announced length counts the bytes that are written.
    headers = {"User-Agent": f"htla/{version('htla')}", "Accept-Encoding": "identity"}
    downloader = pooch.HTTPDownloader(bar, CHUNK_BYTES, headers=headers, timeout=TIMEOUT_SECONDS)
    try:
        downloader(url, output, None)
    except requests.RequestException as error:
        if isinstance(error, requests.HTTPError) and error.response is not None:
            status = error.response.status_code
            cause, transient = f"the server answered {status}", status in TRANSIENT_STATUSES
        elif bar.total is not None:
            cause, transient = "the transfer was cut short", True
        elif isinstance(error, requests.Timeout):
            cause, transient = "the server did not answer in time", True
        else:  # A dropped connection is retried. With no network at all, the user is told at once.
            cause = "the server could not be reached"
            transient = any(isinstance(reason, ProtocolError) for reason in error.args)
        raise DownloadError(cause, transient=transient) from None


def unpack(archive: Path, paths: Collection[str], folder: Path) -> None:
    """Extract into `folder` those of `paths` that the archive has, under any top folder.

    Nothing is moved into place until the whole archive has been read and checked. pooch's
    extractors write in place, and let a path escape on Python 3.11.
    """
    make_private(folder)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".partial-") as scratch:
        extracted: dict[str, Path] = {}
        try:
            for name, stream in _members(archive):
                for path in paths:
                    if path in (name, name.partition("/")[2]):
                        extracted[path] = Path(scratch, path.replace("/", "_"))
                        with extracted[path].open("wb") as file:
                            shutil.copyfileobj(stream, file)
        except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, OSError) as error:
            raise InputError(f"Could not unpack {archive}: {error}.".replace("\n", " ")) from None
        for path, temporary in extracted.items():
            make_private((folder / path).parent)
            temporary.chmod(0o600)
            temporary.replace(folder / path)


def _members(archive: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """The name and content of each file in a tar archive, or in the .tar.bz2 inside a zip."""
    if archive.suffix != ".zip":
        with archive.open("rb") as file:
            yield from _tar_members(file)
        return
    with zipfile.ZipFile(archive) as outer:
        for name in map(_safe_name, outer.namelist()):
            if name.endswith(".tar.bz2") and not PurePosixPath(name).name.startswith("._"):
                with outer.open(name) as inner:
                    yield from _tar_members(inner)


def _tar_members(file: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(fileobj=file, mode="r:*") as tar:
        for member in tar:
            name = _safe_name(member.name).removeprefix("./")
            if member.isfile() and (stream := tar.extractfile(member)):
                yield name, stream


def _safe_name(name: str) -> str:
    path = PureWindowsPath(name)  # It knows both separators, and drive letters.
    if path.anchor or ".." in path.parts:
        raise tarfile.TarError(f"the path {name!r} in it escapes its folder")
    return name
