"""Writes a set of files so that a failure leaves the earlier set whole."""

import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from segment.errors import InputError, SegmentError


def write_files(
    folder: Path,
    contents: Mapping[str, bytes],
    inputs: Collection[Path] = (),
    obsolete: Iterable[str] = (),
) -> None:
    """Write each name's bytes into `folder` and remove `obsolete`, never touching `inputs`.

    Nothing is replaced until everything is on disk. Of several files the last one vouches for
    the others: it is absent while they are a mix of old and new.
    """
    targets = [folder / name for name in contents]
    try:
        check_targets(targets, inputs)
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".writing-", dir=folder) as staging:
            for name, content in contents.items():
                Path(staging, name).write_bytes(content)
            if len(targets) > 1:
                targets[-1].unlink(missing_ok=True)
            for path in (folder / name for name in obsolete if name not in contents):
                if not _is_among(path, inputs):
                    path.unlink(missing_ok=True)
            for target in targets:
                Path(staging, target.name).replace(target)
    except OSError as error:
        raise SegmentError(
            f"Cannot write to {folder}: {error.strerror or error}. "
            "Free some space or choose another place with -o."
        ) from error


def check_targets(targets: Iterable[Path], inputs: Collection[Path]) -> None:
    """Refuse targets that are folders, or inputs under any name."""
    for target in targets:
        if target.is_dir():
            raise InputError(f"{target} is a folder: move it, or choose another place with -o.")
        if _is_among(target, inputs):
            raise InputError(f"An output would replace the input {target}: choose another -o.")


def check_folder(folder: Path) -> None:
    """Refuse a folder that cannot be written, before the work rather than after it."""
    nearest = next(
        path for path in (folder, *folder.absolute().parents) if os.access(path, os.F_OK)
    )
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, not a folder: choose another place with -o.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"Cannot write to {nearest}: choose another place with -o.")


def _is_among(path: Path, inputs: Collection[Path]) -> bool:
    return path.exists() and any(other.exists() and path.samefile(other) for other in inputs)
