"""Read marks from a file."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from segment.errors import InputError
from segment.files.colors import Color
from segment.files.decoding import decode
from segment.files.label_images import count_values, infer_unmarked, renumber
from segment.files.photos import Photo
from segment.files.raster import naming


@dataclass(frozen=True, eq=False)
class Marks:
    array: np.ndarray
    object_label: int
    values: dict[int, int]
    reading: str
    unmarked: int = 0
    colors: dict[int, Color] = field(default_factory=dict)
    points: bool = False


def read_marks(
    path: Path,
    photo: Photo,
    *,
    must_link: str | None = None,
    cannot_link: str | None = None,
    unmarked: int | None = None,
) -> Marks:
    with naming(path):
        values = decode(path, expected_axes=photo.stored_axes).pixels
        if values.shape != photo.shape:
            raise InputError("not a label image of the photo's size.")
        counts = count_values(values)
        unmarked = infer_unmarked(values, counts) if unmarked is None else unmarked
        labels = [value for value in counts if value != unmarked]
        if len(labels) < 2:
            raise InputError("fewer than two labels.")
        array, meanings = renumber(values, labels, unmarked)
        return Marks(array, min(meanings), meanings, "label image", unmarked)


def read_roi(path: Path, photo: Photo) -> np.ndarray:
    with naming(path):
        return decode(path, expected_axes=photo.stored_axes).pixels != 0
