"""Read marks from painted strokes, a label image or points, and read a region of interest."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from segment.colors import BLACK, WHITE, Color, label_paints
from segment.errors import InputError
from segment.graph.resizing import resize_marks, resize_nearest
from segment.io.names import sidecar_of
from segment.io.photos import Photo, decode_beside
from segment.io.raster import Raster, describe_size, naming
from segment.marks.alignment import turn_like
from segment.marks.label_images import count_values, has_soft_edges, read_labels
from segment.marks.marked import Marks as Marks
from segment.marks.roles import assign_roles, named_segment
from segment.marks.stored_labels import grey_values, palette_colors, stored_labels
from segment.marks.strokes.backdrops import find_painted
from segment.marks.strokes.paints import separate_paints
from segment.marks.trimaps import trimap_strokes
from segment.prompts import BACKGROUND, OBJECT, Prompts, Segment

_POINT_SUFFIXES = (".csv", ".tsv", ".txt", ".mat")
_Links = tuple[str | None, str | None]
"""What the user gave as --must-link and --cannot-link."""


def read_marks(
    path: Path,
    photo: Photo,
    *,
    must_link: str | None = None,
    cannot_link: str | None = None,
    unmarked: int | None = None,
    alone: bool = True,
) -> Marks:
    """Read the marks of a photo, with the NAME.marks.json beside them; see docs/marks.md.

    Args:
        must_link: The object's label, class name or colour.
        cannot_link: The background's.
        unmarked: The value that is no label, in a label image.
        alone: Whether the file is all there is. If not, it may be blank or only background.
    """
    photo, links = photo.original or photo, (must_link, cannot_link)
    with naming(path):
        if path.suffix.lower() == ".json":
            marks = Marks(Prompts(np.zeros(photo.shape, np.uint8), ()), {}, "shapes")
        elif path.suffix.lower() in _POINT_SUFFIXES:
            from segment.marks.points import read_points

            marks = read_points(path, photo.shape, unmarked)
        else:
            raster = turn_like(decode_beside(path, photo, unmarked or 0), photo)
            marks, links = _from_raster(raster, photo, links, unmarked)
    stored_shape = marks.prompts.strokes.shape
    marks = _resized(marks, photo.shape)
    if sidecar := (path if path.suffix.lower() == ".json" else sidecar_of(path)):
        with naming(sidecar):
            marks = _with_objects(marks, sidecar)
    with naming(path):
        if not (marks.values or alone):
            return marks
        if not marks.values:
            raise InputError(
                f"no marks were found, reading it as {marks.reading}: "
                "paint the object green and the rest red, and save again."
            )
        wanted, apart = (_label_called(marks, text) for text in links)
        marks = assign_roles(marks, wanted, apart, alone, photo)
    if stored_shape == photo.shape:
        return marks
    return replace(marks, reading=f"{marks.reading}; scaled from {describe_size(stored_shape)}")


def read_roi(path: Path, photo: Photo) -> np.ndarray:
    """Where to segment: wherever the mask is neither black, 0 nor transparent."""
    with naming(path):
        raster = turn_like(decode_beside(path, photo), photo)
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


def _from_raster(
    raster: Raster, photo: Photo, links: _Links, unmarked: int | None
) -> tuple[Marks, _Links]:
    """The marks, and the links with each colour replaced by the label that it has taken."""
    insist = unmarked is not None or bool(raster.segment_names)
    grey = grey_values(raster)
    stored = stored_labels(raster, grey, photo, insist=insist)
    trimap = trimap_strokes(raster, grey, stored and stored[1], photo, unmarked)
    if trimap is not None:
        marks, links = _from_paints(trimap, [WHITE, BLACK], "a trimap", links)
        return replace(marks, trimap=True), links
    names_colors = any(text and not text.isdecimal() for text in links)
    if stored is not None and not (names_colors and raster.palette is not None):
        return _with_names(read_labels(*stored, unmarked), raster), links
    pixels, backdrop = find_painted(raster, photo)
    strokes, paints = separate_paints(pixels)
    return _from_paints(strokes.reshape(raster.shape), paints, f"strokes on {backdrop}", links)


def _from_paints(
    strokes: np.ndarray, paints: list[Color], source: str, links: _Links
) -> tuple[Marks, _Links]:
    """`strokes` numbers the paints from 1, and is overwritten."""
    wanted, apart = (text if paints and text and not text.isdecimal() else None for text in links)
    labels = label_paints(paints, wanted, apart)
    colors = dict(sorted(dict(zip(labels[::-1], paints[::-1], strict=True)).items()))
    array = strokes.astype(np.min_scalar_type(max([len(paints), *labels])), copy=False).ravel()
    marked = np.flatnonzero(array != 0)
    array[marked] = np.array([0, *labels], array.dtype)[array[marked]]
    if len(colors) < len(paints):
        source += f", with {len(paints)} close shades as {len(colors)}"
    prompts = Prompts(array.reshape(strokes.shape), tuple(map(Segment, colors)))
    marks = Marks(prompts, {label: label for label in colors}, source, colors=colors)
    return marks, (str(OBJECT) if wanted else links[0], str(BACKGROUND) if apart else links[1])


def _with_names(marks: Marks, raster: Raster) -> Marks:
    """With the colours and names that the file gives its values."""
    colors = raster.segment_colors or palette_colors(raster, list(marks.values.values()))
    segments = []
    for label, value in marks.values.items():
        name = raster.segment_names.get(value)
        # Slicer's users often mark the surroundings as just another segment, under any name.
        is_background = name and named_segment(label, name).role == "background"
        segments.append(
            Segment(label, "background") if is_background else Segment(label, None, name)
        )
    return replace(
        marks,
        prompts=replace(marks.prompts, segments=tuple(segments)),
        colors={label: colors[value] for label, value in marks.values.items() if value in colors},
    )


def _with_objects(marks: Marks, sidecar: Path) -> Marks:
    """With the classes, roles and shapes of a NAME.marks.json."""
    from segment.marks.objects_file import read_objects

    objects = read_objects(sidecar)
    if marks.prompts.boxes or any(label != value for label, value in marks.values.items()):
        raise InputError("it goes only with strokes or points labelled from 1: remove one file.")
    prompts = objects.prompts(marks.array)
    if not (prompts.objects or prompts.marks.any()):
        return marks
    return replace(marks, prompts=prompts, values={label: label for label in prompts.labels})


def _resized(marks: Marks, shape: tuple[int, ...]) -> Marks:
    if marks.prompts.strokes.shape == shape:
        return marks
    prompts = replace(marks.prompts, strokes=resize_marks(marks.array, shape))
    excluded = None if marks.excluded is None else resize_nearest(marks.excluded, shape)
    return replace(marks, prompts=prompts, excluded=excluded)


def _label_called(marks: Marks, text: str | None) -> int | None:
    if not text:
        return None
    for segment in marks.prompts.segments:
        if text in (str(marks.values[segment.label]), segment.name):
            return segment.label
    if text.isdecimal():
        raise InputError(f"it has no label {text}: name one that is there.")
    raise InputError(f"its labels are numbers, not colours: give a number in place of {text}.")
