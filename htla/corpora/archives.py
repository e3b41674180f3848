"""Take named files out of a corpus's archive, and nothing else."""

import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO

from htla.errors import InputError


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
