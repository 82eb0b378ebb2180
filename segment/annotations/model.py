"""The one model of annotations that every export is written from."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

import numpy as np

from segment.annotations.classes import Category, Classes
from segment.io.checksums import digest


@dataclass(frozen=True)
class Instance:
    """One object of a result. Its polygons are JSON text, which COCO's writer only passes on.

    Attributes:
        name: Its class.
        id: Its number in the data set that it came from.
        box: Left, top, width and height.
        runs: Its exact mask, as COCO's run lengths.
        edges, inner: Lists of x, y, x, y; see `edge_polygons` and `inner_polygons`.
    """

    name: str
    id: int | None
    area: int
    box: Sequence[int]
    runs: str
    edges: str
    inner: str

    @property
    def inner_polygons(self) -> list[np.ndarray]:
        return [np.reshape(polygon, (-1, 2)) for polygon in json.loads(self.inner)]


@dataclass(frozen=True, slots=True)
class Annotated:
    """A photo with its objects, which are loaded only when asked for.

    Attributes:
        name: Its path within the folder of photos.
        file_name: Its name in a COCO file.
        version: Changes when the photo or its objects' shapes do.
        classes: Those of its objects.
    """

    name: str
    id: int = 0
    file_name: str = ""
    shape: tuple[int, ...] = ()
    version: str = ""
    classes: Sequence[str] = ()
    instances: Callable[[], list[Instance]] = list

    @property
    def stem(self) -> str:
        return str(PurePosixPath(self.name).with_suffix(""))


@dataclass(frozen=True)
class Dataset:
    """Attributes:
    photos, folder: Where the photos lie, and where the exports go.
    crowds: The ids of instances that came with COCO's `iscrowd`.
    highest_id: Of any instance.
    """

    photos: Path
    folder: Path
    images: Sequence[Annotated]
    classes: Classes
    crowds: frozenset[int] = frozenset()
    highest_id: int = 0

    @cached_property
    def categories(self) -> dict[str, Category]:
        return {category.name: category for category in self.classes.categories}

    @cached_property
    def places(self) -> dict[str, int]:
        """Each class's place in the list, from 0."""
        return {name: place for place, name in enumerate(self.classes.names)}

    def version(self, image: Annotated) -> str:
        """Changes with the image's own, and with its classes' names and places."""
        classes = [(name, self.places[name]) for name in image.classes]
        return digest(json.dumps([image.version, classes]).encode())[:16]


@dataclass(frozen=True, slots=True)
class File:
    """A file of an export. While `version` stays the same it need not be made again."""

    name: str
    make: Callable[[], bytes | Iterable[bytes]]
    version: str | None = None
