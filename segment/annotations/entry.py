"""What a data set says about one photo."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import numpy as np

from segment.annotations.classes import BACKGROUND_NAMES
from segment.annotations.readers.shapes import MALFORMED, malformed
from segment.colors import BACKGROUND
from segment.errors import InputError
from segment.io.checksums import checksum, digest
from segment.io.photos import Photo
from segment.io.raster import naming
from segment.limits import MAX_SEGMENTS
from segment.marks.objects_file import MarkedObject, Objects
from segment.marks.reading import Marks

_MOST_LISTED = 8


@dataclass(frozen=True, slots=True)
class Entry:
    """It is read only when asked, so that a worker does that, and a fault costs one image.

    Attributes:
        read: Takes the text and the photo's shape.
        text: The photo's part of `path`, where that covers many.
        names: The classes, where `path` only numbers them.
    """

    path: Path
    read: Callable[..., list[MarkedObject]]
    text: bytes | None = None
    names: tuple[str, ...] = ()

    @property
    def checksum(self) -> str:
        """Changes with this photo's annotations, and not with those of others."""
        content = self.text or str(checksum(self.path)).encode()
        return digest(content + json.dumps(self.names).encode())

    def objects(self, photo: Photo) -> Objects:
        """Labelled in order from 1, leaving out the background's label."""
        with naming(self.path):
            found = self._read(photo.shape)
        rest = [item for item in found if item.name in BACKGROUND_NAMES]
        labels = (label for label in count(1) if label != BACKGROUND)
        objects = [replace(o, label=next(labels)) for o in found if o.name not in BACKGROUND_NAMES]
        points, lines = sum((o.points for o in rest), ()), sum((o.lines for o in rest), ())
        if objects and (points or lines):
            objects.append(MarkedObject(BACKGROUND, points=points, lines=lines))
        return Objects(tuple(objects))

    def marks(self, photo: Photo) -> Marks:
        objects = self.objects(photo)
        with naming(self.path):
            prompts = objects.prompts(np.zeros(photo.shape, np.uint8))
        if not prompts.objects:
            raise NoObjectsError(f"{self.path} has no objects for this photo.", photo.shape)
        counts = Counter(item.name for item in objects.objects if item.name)
        listed = [f"{number} {name}" for name, number in counts.most_common(_MOST_LISTED)]
        more = ", and others" if len(counts) > _MOST_LISTED else ""
        reading = f"from {self.path.name}: {', '.join(listed)}{more}"
        return Marks(prompts, {label: label for label in prompts.labels}, reading)

    def _read(self, shape: tuple[int, ...]) -> list[MarkedObject]:
        if len(shape) != 2:
            raise InputError("its shapes are flat, but the image is a stack: paint the marks.")
        try:
            text = self.path.read_bytes() if self.text is None else self.text
            found = self.read(text, shape, self.names) if self.names else self.read(text, shape)
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"it cannot be read: {error.strerror}.") from error
        except MALFORMED as error:
            raise malformed("it", error) from error
        if len(found) >= MAX_SEGMENTS:
            raise InputError(f"it has {MAX_SEGMENTS:,} objects or more: split the image.")
        return found


class NoObjectsError(InputError):
    """A data set says that a photo has no objects, which in a batch is no failure."""

    def __init__(self, message: str, shape: tuple[int, ...] = ()):
        super().__init__(message)
        self.shape = shape
