"""Which marks go with which photo."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from segment.errors import InputError
from segment.io.photos import PHOTO_SUFFIXES
from segment.settings import KINDS

_MARKS_SUFFIXES = {*PHOTO_SUFFIXES, ".csv", ".mat"}
_OUTPUT = re.compile(rf".+\.({'|'.join(KINDS)}|mask-\d+)\.(png|tif|jpg)")


@dataclass(frozen=True)
class Pair:
    """A photo and its marks. `name` is the photo's path within the folder, less its suffix."""

    name: Path
    photo: Path
    marks: Path | None


@dataclass(frozen=True)
class Pairing:
    """Every photo of a folder, in order of name, and the marks that belong to none."""

    pairs: list[Pair]
    stray_marks: list[Path]


def marks_path(photo: Path) -> Path:
    """The file beside `photo` where its marks are looked for first."""
    return photo.with_name(f"{photo.stem}.marks.png")


def find_marks(photo: Path, scribbles: Path | None = None) -> Path | None:
    """The marks of one photo: in the folder `scribbles`, or else beside it."""
    return _marks_by_name(photo.parent, scribbles).get(Path(photo.stem))


def pair_folder(
    folder: Path,
    scribbles: Path | None = None,
    *,
    recursive: bool = False,
    skip: Collection[Path] = (),
) -> Pairing:
    """Pair the photos in `folder` with their marks, keeping out of the subfolders in `skip`."""
    skip = [*skip, scribbles] if scribbles else skip
    marks = _marks_by_name(folder, scribbles, recursive, skip)
    pairs = []
    for path in _listing(folder, recursive, skip):
        is_photo = path.suffix.lower() in PHOTO_SUFFIXES and not _OUTPUT.fullmatch(path.name)
        if is_photo and _marked_stem(path) is None:
            name = path.relative_to(folder).with_suffix("")
            pairs.append(Pair(name, path, marks.get(name)))
    names = {pair.name for pair in pairs}
    return Pairing(pairs, sorted(path for name, path in marks.items() if name not in names))


def collisions(pairs: Iterable[Pair]) -> list[list[Pair]]:
    """Groups of photos whose outputs share a name, if only on a disk that ignores case."""
    groups = defaultdict(list)
    for pair in pairs:
        groups[pair.name.as_posix().casefold()].append(pair)
    return [group for group in groups.values() if len(group) > 1]


def files_by_name(folder: Path, recursive: bool = False) -> dict[Path, Path]:
    """The pictures and point lists in `folder`, by the name of the photo that each is for."""
    return _by_name(folder, _listing(folder, recursive, ()), any_stem=True)


def _marks_by_name(
    folder: Path, scribbles: Path | None, recursive: bool = False, skip: Collection[Path] = ()
) -> dict[Path, Path]:
    beside = _by_name(folder, _listing(folder, recursive, skip), any_stem=False)
    # In its own folder, a photo would pass for its marks.
    if scribbles is None or scribbles.resolve() == folder.resolve():
        return beside
    return beside | files_by_name(scribbles, recursive)


def _by_name(folder: Path, paths: Iterable[Path], any_stem: bool) -> dict[Path, Path]:
    found: dict[Path, Path] = {}
    for path in sorted(paths, key=_preference):
        stem = _marked_stem(path) or (path.stem if any_stem else None)
        if stem and path.suffix.lower() in _MARKS_SUFFIXES:
            found.setdefault(path.relative_to(folder).parent / stem, path)
    return found


def _preference(path: Path) -> tuple[bool, bool]:
    """Of several marks for one photo, NAME.marks.png comes first: the editor saves there."""
    return not path.stem.lower().endswith(".marks"), path.suffix.lower() != ".png"


def _marked_stem(path: Path) -> str | None:
    """NAME, for NAME.marks.* and for the paper's pts_NAME.mat."""
    if path.stem.lower().endswith(".marks"):
        return path.stem[: -len(".marks")]
    if path.suffix.lower() == ".mat" and path.stem.startswith("pts_"):
        return path.stem.removeprefix("pts_")
    return None


def _listing(folder: Path, recursive: bool, skip: Collection[Path]) -> Iterator[Path]:
    """The files that are not hidden, sorted. Links to folders are not followed."""
    skipped = {path.resolve() for path in skip}
    for parent, folders, files in os.walk(folder, onerror=_refuse):
        yield from (Path(parent, name) for name in sorted(files) if not name.startswith("."))
        folders[:] = [
            name
            for name in sorted(folders)
            if recursive and name[0] != "." and Path(parent, name).resolve() not in skipped
        ]


def _refuse(error: OSError) -> None:
    raise InputError(f"Cannot list the folder {error.filename}: {error.strerror}.") from error
