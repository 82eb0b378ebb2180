"""Identifies a file by its content."""

import hashlib
from pathlib import Path


def checksum(path: Path | None) -> str | None:
    """The file's SHA-256, or None if there is no file to read."""
    if path is None:
        return None
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None
