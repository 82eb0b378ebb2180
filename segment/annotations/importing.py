"""Finds each photo's annotations in a COCO file, or among labelme, VOC or YOLO files."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from operator import eq
from pathlib import Path, PureWindowsPath

from segment.annotations.classes import (
    BACKGROUND_NAMES,
    IGNORED_NAME,
    Classes,
    read_classes,
    stored_classes,
)
from segment.annotations.entry import Entry
from segment.annotations.readers import coco, labelme, voc, yolo
from segment.annotations.readers.shapes import MALFORMED, malformed
from segment.errors import InputError
from segment.io.names import stem_of
from segment.io.raster import naming

_READERS: dict[str, Callable] = {".json": labelme.read, ".xml": voc.read, ".txt": yolo.read}
_CLASS_LISTS = ("data.yaml", "dataset.yaml", "classes.txt", "labels.txt", "obj.names")
_SUBFOLDERS = ("labels", "Annotations")
_NOT_ANNOTATIONS = re.compile(r"\..*|.*\.(marks|report|classes|draft)\.\w+|readme.*", re.IGNORECASE)
_YOLO_LINE = re.compile(rb"\s*(\d+([ \t]+-?[01](\.\d*)?(e-\d+)?){4}|\Z)")


@dataclass(frozen=True, slots=True)
class Listed:
    """An image as a data set lists it. `id` is a COCO file's."""

    name: str
    entry: Entry
    id: int | None = None


@dataclass
class Imported:
    """A data set for the photos under `photos`.

    Attributes:
        classes: As it lists them.
        key: The last part of the name under which a photo would be listed.
        crowds: The ids of COCO's annotations with `iscrowd`.
        used: The names that its files use, where each photo has its own.
    """

    photos: Path
    images: list[Listed]
    classes: Classes
    key: Callable[[Path], str]
    crowds: frozenset[int] = frozenset()
    used: Sequence[str] = ()
    _by_key: dict[str, list[Listed]] = field(default_factory=lambda: defaultdict(list))

    def __post_init__(self) -> None:
        for image in self.images:
            self._by_key[PureWindowsPath(image.name).name].append(image)

    def entry(self, photo: Path) -> Entry | None:
        listed = self.listed(photo)
        return listed.entry if listed else None

    def listed(self, photo: Path) -> Listed | None:
        """The image whose name ends most like the photo's path, if one stands out."""
        key = self.key(photo)
        parts = (*photo.absolute().parent.parts, key)
        depth = len(Path(os.path.relpath(photo, self.photos)).parts)
        best: dict[int, list[Listed]] = defaultdict(list)
        for image in self._by_key.get(key, []):
            name = PureWindowsPath(image.name).parts
            shared = sum(takewhile(bool, map(eq, name[::-1], parts[::-1])))
            # Data sets leave out the folders above the photos' or, less often, those within it.
            if shared >= depth or (shared == len(name) and not self._has(name, photo.suffix)):
                best[2 * shared + (shared == len(name))].append(image)
        found = best[max(best)] if best else []
        if len(found) > 1:
            return Listed(key, Entry(found[0].entry.path, _listed_twice))
        return found[0] if found else None

    def _has(self, name: tuple[str, ...], suffix: str) -> bool:
        path = self.photos.joinpath(*name)
        return path.is_file() or path.with_name(path.name + suffix).is_file()


def open_annotations(
    scribbles: Path | None, photos: Path, given: Classes, recursive: bool = False
) -> Imported | None:
    """The data set that `--scribbles` names, or None if it names marks of another kind.

    Args:
        photos: The folder of the photos.
        given: From `--classes`. It names YOLO's numbers.
    """
    if scribbles is None or not scribbles.exists():
        return None
    scribbles = scribbles.absolute()  # A cluster's workers have working folders of their own.
    if scribbles.is_dir():
        root = next((scribbles / n for n in _SUBFOLDERS if _files(scribbles / n, True)), scribbles)
        files = _files(root, recursive or root != scribbles)
        return _from_files(root, files, photos, given, stem_of) if files else None
    if not _is_annotations(scribbles):
        return None
    try:
        file = coco.split_file(scribbles) if scribbles.suffix.lower() == ".json" else None
    except (*MALFORMED, OSError) as error:
        with naming(scribbles):
            raise malformed("it", error) from error
    if file is None:
        return _from_files(scribbles.parent, [scribbles], photos, given, lambda _: scribbles.stem)
    images = [
        Listed(image.file_name, Entry(scribbles, coco.read, image.text), image.id)
        for image in file.images
    ]
    return Imported(photos, images, file.classes, lambda photo: photo.name, file.crowds)


def covers_many(imported: Imported | None, scribbles: Path) -> bool:
    """Whether `scribbles` can hold the marks of more than one photo."""
    return scribbles.is_dir() or bool(imported and all(i.entry.text for i in imported.images))


def project_classes(given: Classes, imported: Imported | None, *folders: Path) -> Classes:
    """The project's one list: `--classes`, the data set's, then those stored in these folders.

    Names that files merely use come last, so that a new one leaves the others' ids as they are.
    """
    classes = given.joined(imported.classes.categories if imported else ())
    classes = classes.joined(stored_classes(*folders).categories)
    return classes.with_names(imported.used if imported else ())


def _is_annotations(path: Path) -> bool:
    if path.suffix.lower() not in _READERS or _NOT_ANNOTATIONS.fullmatch(path.name):
        return False
    if path.suffix.lower() != ".txt":
        return True
    with suppress(OSError), path.open("rb") as file:  # Lists of points are text too.
        return bool(_YOLO_LINE.match(file.read(200).removeprefix(b"\xef\xbb\xbf")))
    return False


def _files(folder: Path, recursive: bool) -> list[Path]:
    return [
        path
        for path in sorted(folder.rglob("*") if recursive else folder.glob("*"))
        if path.suffix.lower() in _READERS
        and path.name not in _CLASS_LISTS
        and not _NOT_ANNOTATIONS.fullmatch(path.name)
    ]


def _from_files(
    root: Path, files: list[Path], photos: Path, given: Classes, key: Callable[[Path], str]
) -> Imported:
    lists = (folder / name for folder in (root, *root.parents[:2]) for name in _CLASS_LISTS)
    numbered = any(path.suffix.lower() == ".txt" for path in files)
    beside = next(
        (path for path in lists if numbered or path.parent == root if path.is_file()), None
    )
    classes = given if given.categories or not beside else read_classes(beside)
    names = tuple(classes.names)
    images: dict[str, Listed] = {}
    for path in files:  # Where tools have left several formats, .json comes first.
        suffix, name = path.suffix.lower(), path.relative_to(root).with_suffix("").as_posix()
        entry = Entry(path, _READERS[suffix], names=names if suffix == ".txt" else ())
        images.setdefault(name, Listed(name, entry))
    used = _used_names(image.entry for image in images.values())
    return Imported(photos, list(images.values()), classes, key, used=used)


def _used_names(entries: Iterable[Entry]) -> list[str]:
    names: set[str] = set()
    highest = -1
    for entry in entries:
        with suppress(OSError, *MALFORMED):  # The image's own task will report it.
            if entry.read is not yolo.read:
                names.update(
                    (voc if entry.read is voc.read else labelme).names(entry.path.read_bytes())
                )
            elif not entry.names:
                highest = max([highest, *yolo.numbers(entry.path.read_bytes())])
    numbered = [yolo.numbered_name(number) for number in range(highest + 1)]
    return numbered + sorted(names - {*BACKGROUND_NAMES, IGNORED_NAME})


def _listed_twice(*_: object) -> list:
    raise InputError("it lists several images of this name: give each its own path.")
