"""Identifies a file by its content."""

import hashlib
import time
from functools import lru_cache
from pathlib import Path

from segment.io.names import files_in, is_dicom

_SETTLED_SECONDS = 2  # Within a tick of the disk's clock, a change leaves the times as they were.


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def checksum(path: Path | None) -> str | None:
    """The SHA-256 of a file, or of a folder's DICOM files. None if there is nothing to read."""
    if path is None:
        return None
    try:
        if path.is_dir():
            parts = sorted(checksum(part) or "" for part in files_in(path) if is_dicom(part))
            return digest("".join(parts).encode())
        stat = path.stat()
        settled = time.time() - stat.st_ctime > _SETTLED_SECONDS
        read = _read if settled else _read.__wrapped__
        return read(
            path.absolute(), (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
        )
    except OSError:
        return None


@lru_cache(maxsize=20_000)
def _read(path: Path, _version: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
