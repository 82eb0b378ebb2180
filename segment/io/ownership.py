"""We replace a file only if we wrote it, and wrote it for the same input."""

import json
import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from segment.errors import InputError, SegmentError
from segment.io.atomic import check_folder, check_targets, write_files
from segment.io.checksums import checksum, digest
from segment.io.names import PHOTO_SUFFIXES, suffix_of


class ForeignFileError(InputError):
    """An output would replace something that is not ours to replace."""

    def __init__(self, cause: str) -> None:
        remedy = ": choose another place with -o, or add --overwrite."
        super().__init__(cause.removesuffix(remedy) + remedy)  # Unpickling passes the whole.


def check_ours(path: Path, recorded: Mapping[str, str | None], name: str | None = None) -> None:
    """Refuse an existing file unless `recorded` has its name, and nobody has edited it since.

    `recorded` maps names to checksums, or to None where the name alone must do.
    """
    name = name or path.name
    if not os.path.lexists(path):
        return
    if name not in recorded:
        raise ForeignFileError(f"{path} exists, and segment did not write it")
    if recorded[name] not in (None, checksum(path)) and not _is_damaged(path):
        raise ForeignFileError(f"{path} was edited after segment wrote it")


def places(source: Path, folder: Path) -> list[str]:
    """Where an input lies: on the disk, and seen from the output folder. If either is as before, it
    is the same input. They are hashed, since a folder's name may be a patient's."""
    paths = [str(source.resolve())]
    with suppress(ValueError):  # On another drive.
        paths.append(os.path.relpath(source.resolve(), folder.resolve()))
    return [digest(os.fsencode(path))[:16] for path in paths]


def check_single(
    path: Path, source: Path | None, inputs: Collection[Path], overwrite: bool
) -> None:
    """Before the work: refuse a place where `write_single` would not write."""
    check_folder(path.parent)
    check_targets([path], inputs)
    if overwrite or not path.exists() or path.stat().st_size == 0:
        return
    try:
        known = json.loads((_register() / f"{checksum(path)}").read_bytes())
    except (OSError, ValueError):
        raise ForeignFileError(f"{path} exists, and segment did not write it") from None
    if source and not set(known) & set(_identity(source, path)):
        raise ForeignFileError(f"{path} was made from another image than {source}")


def write_single(
    path: Path, content: bytes, source: Path | None, inputs: Collection[Path], overwrite: bool
) -> None:
    """Write a file that has no report beside it. The user's cache folder remembers it instead."""
    check_single(path, source, inputs, overwrite)
    write_files(path.parent, {path.name: content}, inputs)
    known = json.dumps(_identity(source, path) if source else [])
    with suppress(SegmentError):  # Then the next run asks for --overwrite.
        write_files(_register(), {digest(content): known.encode()})


def _identity(source: Path, output: Path) -> list[Any]:
    return [checksum(source), *places(source, output.parent)]


def _register() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("segment") / "written"


def _is_damaged(path: Path) -> bool:
    """An emptied or unreadable picture holds nobody's work."""
    from segment.io.decoding import decode

    try:
        if suffix_of(path) in PHOTO_SUFFIXES:
            decode(path)
    except InputError:
        return True
    return path.is_file() and path.stat().st_size == 0
