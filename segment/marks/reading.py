"""Read marks from painted strokes, a label image or points, and read a region of interest."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from segment.colors import (
    BACKGROUND,
    BLACK,
    OBJECT,
    WHITE,
    Color,
    color_name,
    label_paints,
    object_among,
)
from segment.errors import InputError
from segment.graph.resizing import resize_marks, resize_nearest
from segment.io.decoding import decode
from segment.io.photos import Photo
from segment.io.raster import Raster, describe_size, naming
from segment.marks.alignment import turn_like
from segment.marks.label_images import (
    count_values,
    has_soft_edges,
    infer_unmarked,
    is_trimap,
    renumber,
)
from segment.marks.points import POINT_SUFFIXES, read_points
from segment.marks.stored_labels import palette_colors, stored_labels
from segment.marks.strokes.backdrops import find_painted
from segment.marks.strokes.paints import separate_paints
from segment.prompts import Point, Prompts, with_roles

_MOST_LISTED = 8


@dataclass(frozen=True, eq=False)
class Marks:
    """Prompts at the photo's size, and how their file stores them.

    Attributes:
        prompts: Their labels are small numbers from 1.
        values: For each label, the value to write to label files.
        reading: One line that says how the file was read.
        unmarked: The value to write for pixels in no segment.
        colors: For each label, the colour it was painted in, if any.
    """

    prompts: Prompts
    values: dict[int, int]
    reading: str
    unmarked: int = 0
    colors: dict[int, Color] = field(default_factory=dict)
    trimap: bool = False

    @property
    def array(self) -> np.ndarray:
        return self.prompts.marks

    @property
    def object_label(self) -> int:
        return self.prompts.objects[0]


@dataclass(frozen=True)
class _Choices:
    """What the user says about the marks."""

    must_link: str | None
    cannot_link: str | None
    unmarked: int | None

    @property
    def names_colors(self) -> bool:
        return any(text and not text.isdecimal() for text in (self.must_link, self.cannot_link))


def read_marks(
    path: Path,
    photo: Photo,
    *,
    must_link: str | None = None,
    cannot_link: str | None = None,
    unmarked: int | None = None,
) -> Marks:
    """Read the marks of a photo; docs/inputs.md has the rules.

    Args:
        must_link: The object's colour, or its number where labels are numbers.
        cannot_link: The background's colour.
        unmarked: The value that is no label, in a label image.
    """
    choices = _Choices(must_link, cannot_link, unmarked)
    with naming(path):
        if path.suffix.lower() in POINT_SUFFIXES:
            return _from_points(path, photo, choices)
        marks = _from_raster(_decode_beside(path, photo), photo, choices)
    if marks.array.shape == photo.shape:
        return marks
    reading = f"{marks.reading}; scaled from {describe_size(marks.array.shape)}"
    prompts = replace(marks.prompts, strokes=resize_marks(marks.array, photo.shape))
    return replace(marks, prompts=prompts, reading=reading)


def read_roi(path: Path, photo: Photo) -> np.ndarray:
    """Where to segment: wherever the mask is neither black, 0 nor transparent."""
    with naming(path):
        raster = _decode_beside(path, photo)
        has_colors = raster.palette is None or raster.palette.any()
        values = np.nan_to_num(raster.colors() if has_colors else raster.pixels)
        if values.shape != raster.shape:
            values = values.max(axis=-1)
        soft = raster.lossy or has_soft_edges(values, count_values(values))
        inside = values > values.max() / 2 if soft else values != 0
        if raster.alpha is not None:
            shown = raster.alpha > raster.alpha.max() / 2
            inside = inside & shown if (inside & shown).any() else shown
        if not inside.any():
            raise InputError("the region of interest is empty: paint it white on black.")
    return resize_nearest(inside, photo.shape)


def _decode_beside(path: Path, photo: Photo) -> Raster:
    return turn_like(decode(path, expected_axes=photo.stored_axes), photo)


def _from_raster(raster: Raster, photo: Photo, choices: _Choices) -> Marks:
    stored = stored_labels(raster, photo, insist=choices.unmarked is not None)
    if stored is not None:
        values, counts = stored
        if len(counts) == 1:
            raise InputError("it is blank, with no marks: mark the object and the rest.")
        unmarked = infer_unmarked(values, counts) if choices.unmarked is None else choices.unmarked
        labels = [value for value in counts if value != unmarked]
        if is_trimap(values, sorted({unmarked, *counts})) and labels == [0, max(counts)]:
            strokes = (values == labels[1]) + np.uint8(2) * (values == 0)
            return _from_strokes(strokes, [WHITE, BLACK], "a trimap", choices)
        if not (choices.names_colors and raster.palette is not None):
            marks = _from_values(values, labels, unmarked, "a label image", choices)
            colors = palette_colors(raster, labels)
            painted = {code: colors[label] for code, label in marks.values.items() if colors}
            return replace(marks, colors=painted)
    pixels, backdrop = find_painted(raster, photo)
    strokes, paints = separate_paints(pixels)
    return _from_strokes(strokes.reshape(raster.shape), paints, f"strokes on {backdrop}", choices)


def _from_points(path: Path, photo: Photo, choices: _Choices) -> Marks:
    where, given = read_points(path, photo.shape)
    labels = sorted(set(given.tolist()) - {choices.unmarked})
    unmarked = choices.unmarked if choices.unmarked is not None else -1 if 0 in labels else 0
    marks = _from_values(given, labels, unmarked, f"{len(given)} points", choices)
    positions = map(tuple, np.transpose(np.unravel_index(where, photo.shape)).tolist())
    points = tuple(point for point in map(Point, marks.array.tolist(), positions) if point.label)
    blank = np.zeros(photo.shape, marks.array.dtype)
    return replace(marks, prompts=Prompts(blank, marks.prompts.segments, points))


def _from_values(
    values: np.ndarray, labels: list[int], unmarked: int, source: str, choices: _Choices
) -> Marks:
    if len(labels) < 2:
        found = f"only one label, {labels[0]}," if labels else "no marks"
        raise InputError(f"it has {found} and two labels are needed: mark the object and the rest.")
    array, meanings = renumber(values, labels, unmarked)
    chosen = _object_value(labels, choices)
    listed = ", ".join(map(str, labels)) if len(labels) <= _MOST_LISTED else f"up to {labels[-1]}"
    reading = f"{source} with {len(labels)} labels ({listed}); {chosen} is the object"
    if unmarked != 0 and values.ndim > 1:
        reading += f", {unmarked} is unmarked"
    if unmarked < 0:
        unmarked = next(value for value in (0, 255, 65535, labels[-1] + 1) if value not in labels)
    codes = {label: code for code, label in meanings.items()}
    background = codes[int(choices.cannot_link)] if choices.cannot_link else None
    segments = with_roles(list(meanings), codes[chosen], background)
    return Marks(Prompts(array, segments), meanings, reading, unmarked)


def _object_value(labels: list[int], choices: _Choices) -> int:
    """Among numbered labels: the one asked for, or 1, or white, or the lowest above 0."""
    if choices.names_colors:
        raise InputError("its labels are numbers, not colours: give --must-link a number.")
    wanted, apart = (text and int(text) for text in (choices.must_link, choices.cannot_link))
    for label in (wanted, apart):
        if label is not None and label not in labels:
            raise InputError(f"it has no label {label}: name one that is there.")
    if wanted is not None and wanted == apart:
        raise InputError("--must-link and --cannot-link name the same label: change one.")
    white = 255 if len(labels) == 2 else None
    preferred = (wanted, OBJECT, white, *(label for label in labels if label), 0)
    return next(int(label or 0) for label in preferred if label in labels and label != apart)


def _from_strokes(
    strokes: np.ndarray, paints: list[Color], source: str, choices: _Choices
) -> Marks:
    """`strokes` numbers the paints from 1."""
    if not paints:
        raise InputError(
            f"no {source} were found: paint the object green and the rest red, and save again."
        )
    labels = label_paints(paints, choices.must_link, choices.cannot_link)
    colors = dict(sorted(dict(zip(labels[::-1], paints[::-1], strict=True)).items()))
    if len(colors) < 2:
        raise InputError(
            f"it has only one colour, {color_name(paints[0])}, and two labels are needed: "
            "paint the object green and the rest red."
        )
    array = strokes.astype(np.min_scalar_type(max(labels)))
    marked = np.flatnonzero(array != 0)
    array.flat[marked] = np.array([0, *labels])[strokes.flat[marked]]
    chosen = object_among(list(colors))
    roles = {BACKGROUND: " (background)", chosen: " (object)"}
    parts = [f"{color_name(colors[label])} is {label}{roles.get(label, '')}" for label in colors]
    if len(parts) > _MOST_LISTED:
        parts[_MOST_LISTED:] = [f"{len(parts) - _MOST_LISTED} more colours"]
    reading = f"{source}: {', '.join(parts)}"
    prompts = Prompts(array, with_roles(list(colors), chosen, BACKGROUND))
    return Marks(prompts, {label: label for label in colors}, reading, colors=colors)
