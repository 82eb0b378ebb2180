"""Writes a set of files so that a failure leaves the earlier set whole."""

import errno
import json
import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from segment.errors import InputError, SegmentError

_SET_ASIDE = ".segment-earlier"


def write_files(
    folder: Path,
    contents: Mapping[str, bytes | Iterable[bytes]],
    inputs: Collection[Path] = (),
    obsolete: Iterable[str] = (),
) -> None:
    """Write each name's bytes into `folder` and remove `obsolete`, never touching `inputs`.

    Nothing is replaced until everything is on disk. Of several files the last one vouches for
    the others: while they are a mix of old and new it is absent, and `claimed` lists them.
    """
    targets = [folder / name for name in contents]
    obsolete = [name for name in obsolete if name not in contents]
    with _explained(folder):
        check_targets(targets, inputs)
        # Not a temporary directory, whose private permissions its files would keep on Windows.
        staging = folder / f".writing-{uuid4().hex}"
        staging.mkdir(parents=True)
        try:
            for name, content in contents.items():
                _write(staging / name, content)
            if len(targets) > 1:
                (staging / ".claim").write_text(json.dumps([*contents, *obsolete]))
                (staging / ".claim").replace(_claim(targets[-1]))
                targets[-1].unlink(missing_ok=True)
            for path in (folder / name for name in obsolete):
                if not _is_among(path, inputs):
                    path.unlink(missing_ok=True)
            for name, target in zip(contents, targets, strict=True):
                target.parent.mkdir(parents=True, exist_ok=True)
                (staging / name).replace(target)
            if len(targets) > 1:
                _claim(targets[-1]).unlink(missing_ok=True)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def claimed(last: Path) -> list[str]:
    """The names of a set whose writing was cut short, given the path of its last file."""
    try:
        return [name for name in json.loads(_claim(last).read_bytes()) if is_within(name)]
    except (OSError, ValueError, TypeError):
        return []


def is_within(name: object) -> bool:
    """Whether a name from a stored list stays within the list's folder."""
    return isinstance(name, str) and not Path(name).anchor and ".." not in Path(name).parts


def set_aside(folder: Path, names: Iterable[str], inputs: Collection[Path]) -> None:
    """Move files that are probably stale outputs, but may be the user's, to a hidden folder."""
    with _explained(folder):
        for path in (folder / name for name in names):
            if not _is_among(path, inputs):
                (folder / _SET_ASIDE).mkdir(exist_ok=True)
                path.replace(folder / _SET_ASIDE / path.name)


def _write(path: Path, content: bytes | Iterable[bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, bytes):
        path.write_bytes(content)
    else:
        with path.open("wb") as file:
            file.writelines(content)


def _claim(last: Path) -> Path:
    return last.with_name(f".{last.name}.writing")


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = (
            "Free some space" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "Make it writable"
        )
        raise SegmentError(
            f"Cannot write to {folder}: {error.strerror or error}. "
            f"{remedy}, or choose another place with -o."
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
