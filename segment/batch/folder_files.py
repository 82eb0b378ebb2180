"""Writes the files that cover a folder, replacing only what we wrote."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from segment.annotations.model import File
from segment.batch.record import Record, stamp
from segment.errors import InputError
from segment.io.atomic import check_targets, write_files
from segment.io.checksums import checksum
from segment.io.ownership import ForeignFileError, check_ours


def check_files(
    folder: Path, record: Record, names: Iterable[str], inputs: Iterable[Path], overwrite: bool
) -> None:
    """Refuse to replace an input or, without `overwrite`, a file that is not as we wrote it."""
    protected = {_identity(path) for path in set(inputs)} - {None}
    for name in names:
        path = folder / name
        check_targets([path], ())
        if _identity(path) in protected:
            raise InputError(f"An output would replace the input {path}: choose another -o.")
        if not overwrite:
            _check_ours(folder, record, name)


def write_changed(folder: Path, record: Record, files: Sequence[File]) -> None:
    """Make the recorded files these. The record is ahead of the disk, so a crash disowns none."""
    changed = [file for file in files if not _is_current(folder, record, file)]
    record.files |= {file.name: [None] * 3 for file in changed}
    record.save(folder)
    for name in record.files.keys() - {file.name for file in files}:
        with suppress(ForeignFileError):
            _check_ours(folder, record, name)
            write_files(folder, {}, obsolete=[name])
        del record.files[name]
    for file in changed:
        write_files(folder, {file.name: file.make()})
        path = folder / file.name
        record.files[file.name] = [checksum(path), file.version, stamp(path)]
    record.save(folder)


def _check_ours(folder: Path, record: Record, name: str) -> None:
    entry = record.files.get(name)
    if not (entry and entry[2] and entry[2] == stamp(folder / name)):
        check_ours(folder / name, {name: entry[0]} if entry else {}, name)


def _is_current(folder: Path, record: Record, file: File) -> bool:
    entry = record.files.get(file.name)
    return bool(entry and file.version and entry[1:] == [file.version, stamp(folder / file.name)])


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        stat = path.stat()
    except OSError:
        return None
    return stat.st_dev, stat.st_ino
