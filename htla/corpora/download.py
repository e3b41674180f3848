"""Fetch one file. It appears at its destination whole and verified, or not at all."""

import hashlib
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import requests

from htla.errors import InputError

TIMEOUT_SECONDS = 20.0
CHUNK_BYTES = 2**16

# Called with the file's name, the bytes so far, and their total where the server gives one.
Progress = Callable[[str, int, int | None], None]


class DownloadError(InputError):
    """The message is the cause alone, as a clause."""


def download(url: str, destination: Path, sha256: str | None, progress: Progress) -> None:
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
