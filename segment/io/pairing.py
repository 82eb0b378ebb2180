"""Which marks go with which photo."""

import json
import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from segment.errors import InputError
from segment.io.names import (
    PHOTO_SUFFIXES,
    SIDECAR_SUFFIX,
    files_in,
    is_dicom,
    is_dicom_folder,
    marked_stem,
    output_stem,
    suffix_of,
)
from segment.io.names import stem_of as stem_of

_ByName = dict[Path, list[Path]]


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
    return _folder_of(photo) / f"{stem_of(photo)}.marks.png"


def all_marks(photo: Path, scribbles: Path | None = None) -> list[Path]:
    """Every marks file that could pair with `photo`, in order of preference."""
    folder = _folder_of(photo)
    marks = _marks_by_name(folder, _listing(folder), scribbles)
    return marks.get(Path(stem_of(photo)), [])


def find_marks(photo: Path, scribbles: Path | None = None) -> Path | None:
    """The marks of one photo: in the folder `scribbles`, or else beside it."""
    return next(iter(all_marks(photo, scribbles)), None)


def pair_folder(
    folder: Path,
    scribbles: Path | None = None,
    *,
    recursive: bool = False,
    skip: Collection[Path] = (),
) -> Pairing:
    """Pair the photos in `folder` with their marks, keeping out of the subfolders in `skip`.

    A subfolder of DICOM files is one image, unless it has other images or its files have marks.
    """
    paths = list(_listing(folder, recursive, [*skip, scribbles] if scribbles else skip))
    marks = _marks_by_name(folder, paths, scribbles, recursive)
    with_marks = {folder / name.parent for name in marks}
    series = {path for path in paths if path not in with_marks and _is_series(path)}
    images = {
        path: path.relative_to(folder).parent / stem_of(path)
        for path in paths
        if path in series or (path.parent not in series and _is_image(path))
    }
    stems = {folder / name for name in images.values()}
    pairs = [
        Pair(name, path, marks[name][0] if name in marks else None)
        for path, name in images.items()
        if not _is_output(path, stems)
    ]
    names = {pair.name for pair in pairs}
    stray = (files[0] for name, files in marks.items() if name not in names)
    return Pairing(pairs, sorted(path for path in stray if not _is_sidecar(path)))


def collisions(pairs: Iterable[Pair]) -> list[list[Pair]]:
    """Groups of photos whose outputs share a name, if only on a disk that ignores case."""
    groups = defaultdict(list)
    for pair in pairs:
        groups[pair.name.as_posix().casefold()].append(pair)
    return [group for group in groups.values() if len(group) > 1]


def files_by_name(folder: Path, recursive: bool = False) -> dict[Path, Path]:
    """The pictures and point lists in `folder`, by the name of the photo that each is for."""
    found = _by_name(folder, _listing(folder, recursive), plain=True)
    return {name: files[0] for name, files in found.items() if not _is_sidecar(files[0])}


def _folder_of(photo: Path) -> Path:
    return photo / ".." if photo.name in ("", "..") else photo.parent


def _is_image(path: Path) -> bool:
    is_picture = suffix_of(path) in PHOTO_SUFFIXES or is_dicom(path)
    return is_picture and marked_stem(path) is None and not path.is_dir()


def _is_series(path: Path) -> bool:
    others = (file for file in files_in(path) if not is_dicom(file) and not output_stem(file))
    return is_dicom_folder(path) and not any(
        _is_image(file) or marked_stem(file) for file in others
    )


def _is_sidecar(path: Path) -> bool:
    return suffix_of(path) == SIDECAR_SUFFIX


def _is_output(path: Path, stems: Collection[Path]) -> bool:
    """A name alone does not tell: face.mask.png may be a photo of a face mask."""
    stem = output_stem(path)
    if stem and path.parent / stem in stems:
        return True
    name = stem_of(path).rpartition(".")[0]
    files = _reported(path.parent / f"{name}.report.json") if name else None
    return files is not None and (stem is not None or path.name in files)


def _reported(report: Path) -> list[str] | None:
    """The files that a report of ours lists, or None if this is not one."""
    try:
        content = json.loads(report.read_bytes())
        return list(content["files"]) if "format_version" in content else None
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _marks_by_name(
    folder: Path, paths: Iterable[Path], scribbles: Path | None, recursive: bool = False
) -> _ByName:
    found = _by_name(folder, paths, plain=False)
    # In its own folder, a photo would pass for its marks.
    if scribbles is not None and scribbles.resolve() != folder.resolve():
        for name, files in _by_name(scribbles, _listing(scribbles, recursive), plain=True).items():
            found[name] = sorted(files + found.get(name, []), key=_is_sidecar)
    return found


def _by_name(folder: Path, paths: Iterable[Path], plain: bool) -> _ByName:
    found: _ByName = {}
    named = ((path, marked_stem(path, plain=plain)) for path in paths)
    for path, stem in named:
        if stem and not path.is_dir():
            found.setdefault(path.relative_to(folder).parent / stem, []).append(path)
    return {name: sorted(files, key=_preference) for name, files in found.items()}


def _preference(path: Path) -> tuple[bool, bool, bool]:
    """Of several marks for one photo, NAME.marks.png comes first: the editor saves there."""
    is_named = stem_of(path).lower().endswith(".marks")
    return _is_sidecar(path), not is_named, suffix_of(path) != ".png"


def _listing(folder: Path, recursive: bool = False, skip: Collection[Path] = ()) -> Iterator[Path]:
    """The files and subfolders that are not hidden, sorted. Links are not descended."""
    skipped = {path.resolve() for path in skip}
    for parent, folders, files in os.walk(folder, onerror=_refuse):
        kept = [name for name in folders if Path(parent, name).resolve() not in skipped]
        yield from (Path(parent, name) for name in sorted(files + kept) if name[0] != ".")
        folders[:] = [name for name in sorted(kept) if recursive and name[0] != "."]


def _refuse(error: OSError) -> None:
    raise InputError(f"Cannot list the folder {error.filename}: {error.strerror}.") from error
