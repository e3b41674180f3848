"""Fetch one file. It appears at its destination whole and verified, or not at all."""

import hashlib
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, BinaryIO

import requests

from htla.errors import InputError

TIMEOUT_SECONDS = 20.0
CHUNK_BYTES = 2**16

# Called with the file's name, the bytes so far, and their total where the server gives one.
DownloadProgress = Callable[[str, int, int | None], None]


class DownloadError(InputError):
    """The message is the cause alone, as a clause."""


def download(url: str, destination: Path, sha256: str | None, progress: DownloadProgress) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=destination.parent, prefix=".partial-") as scratch:
        partial = Path(scratch, destination.name)
        with partial.open("wb") as file:
            received = _stream(url, file, lambda *sizes: progress(destination.name, *sizes))
        if sha256 and received != sha256:
            raise DownloadError("its checksum is wrong")
        partial.replace(destination)


def _stream(url: str, file: BinaryIO, progress: Callable[[int, int | None], None]) -> str:
    digest = hashlib.sha256()
    # Uncompressed, so that the announced length counts the bytes that are written.
    headers = {"Accept-Encoding": "identity"}
    try:
        response = requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS)
    except requests.Timeout:
        raise DownloadError("the server did not answer in time") from None
    except requests.RequestException:
        raise DownloadError("the server could not be reached") from None
    with response:
        if not response.ok:
            raise DownloadError(f"the server answered {response.status_code}")
        total = int(response.headers.get("Content-Length", 0)) or None
        try:
            for chunk in response.iter_content(CHUNK_BYTES):
                file.write(chunk)
                digest.update(chunk)
                progress(file.tell(), total)
        except requests.RequestException:
            raise DownloadError("the transfer was cut short") from None
    return digest.hexdigest()


def unpack(archive: Path, wanted: Collection[str], folder: Path) -> None:
    """Put in `folder` those `wanted` paths that the archive has, under whatever top folder.

    Nothing is moved into place until the whole archive has been read and found sound.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".partial-") as scratch:
        found: dict[str, Path] = {}
        try:
            for name, stream in _members(archive):
                for path in wanted:
                    if path in (name, name.partition("/")[2]):
                        found[path] = Path(scratch, path.replace("/", "_"))
                        with found[path].open("wb") as file:
                            shutil.copyfileobj(stream, file)
        except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, OSError) as error:
            raise InputError(f"Could not unpack {archive}: {error}.".replace("\n", " ")) from None
        for path, unpacked in found.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            unpacked.replace(folder / path)


def _members(archive: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if archive.suffix != ".zip":
        with archive.open("rb") as file:
            yield from _tar_members(file)
        return
    with zipfile.ZipFile(archive) as outer:
        for name in map(_checked, outer.namelist()):
            if name.endswith(".tar.bz2") and not PurePosixPath(name).name.startswith("._"):
                with outer.open(name) as inner:
                    yield from _tar_members(inner)


def _tar_members(file: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(fileobj=file, mode="r:*") as tar:
        for member in tar:
            name = _checked(member.name).removeprefix("./")
            if member.isfile() and (stream := tar.extractfile(member)):
                yield name, stream


def _checked(name: str) -> str:
    path = PureWindowsPath(name)  # It knows both separators, and drive letters.
    if path.anchor or ".." in path.parts:
        raise tarfile.TarError(f"the path {name!r} in it escapes its folder")
    return name
