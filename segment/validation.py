"""Checks the library's arguments once, and puts them in the form that the stages expect."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from segment.errors import InputError
from segment.graph.hot_pixels import without_hot_pixels
from segment.graph.pyramid import Level, full_size
from segment.limits import MAX_PIXELS, MAX_SEGMENTS
from segment.prompts import Prompts, Segment, with_roles
from segment.region import Region

_LARGEST_FOR_TABLE = 1 << 20


def as_level(
    image: np.ndarray, ndim: int, spacing: Sequence[float] | None, roi: ArrayLike | None
) -> Level:
    """`stored_level` for solving: informative channels, no hot pixels, and float32's range."""
    level = stored_level(image, ndim, spacing, roi)
    values, inside = without_hot_pixels(level.values, level.inside), level.inside
    if inside is not None:
        filler = values[np.unravel_index(inside.argmax(), inside.shape)]
        values = np.where(inside[..., None], values, filler)
    return replace(level, values=_in_range(informative(values)))


def stored_level(
    image: np.ndarray, ndim: int, spacing: Sequence[float] | None, roi: ArrayLike | None
) -> Level:
    """The image with a channel axis. Pixels outside the ROI, or not finite, are not inside."""
    if image.dtype.kind not in "buif" or image.size == 0:
        raise InputError("The image must be an array of real numbers, and not empty.")
    if ndim not in (2, 3) or image.ndim - ndim not in (0, 1):
        raise InputError(
            f"An image of shape {image.shape} does not have {ndim} spatial axes. Give 2 or 3 "
            "spatial axes, with any channels last, and marks of the spatial shape."
        )
    shape = image.shape[:ndim]
    if np.prod(shape) > MAX_PIXELS:
        raise InputError(f"The image has over {MAX_PIXELS:,} pixels. Crop it or scale it down.")
    sizes = np.ones(ndim) if spacing is None else np.asarray(spacing, float)
    if sizes.shape != (ndim,) or not (np.isfinite(sizes) & (sizes > 0)).all():
        raise InputError(f"The spacing must be {ndim} numbers above 0, one for each spatial axis.")

    values = image.reshape(*shape, -1)
    inside = None if roi is None else _of_shape(np.asarray(roi), shape, "region of interest") != 0
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        finite = np.isfinite(values).all(axis=-1)
        inside = finite if inside is None else inside & finite
    if inside is not None and not inside.any():
        raise InputError(
            "No pixel is left to segment: all are outside the ROI, transparent or NaN."
        )
    if inside is not None and inside.all():
        inside = None
    return full_size(values, inside, sizes)


def as_prompts(
    marks: ArrayLike | Prompts, shape: tuple[int, ...], background: int | None
) -> Prompts:
    """Marks with a segment for each label. Their roles are known if `background` is."""
    if isinstance(marks, Prompts):
        prompts = replace(marks, strokes=as_marks(marks.strokes, shape))
    else:
        strokes = as_marks(marks, shape)
        prompts = Prompts(strokes, with_roles(_used(strokes).tolist(), None, None))
    if background is None:
        return prompts
    if not isinstance(background, Integral) or background < 1:
        raise InputError("background must be a label: a whole number from 1 up.")
    if background not in prompts.labels and len(prompts.labels) > 1 and not prompts.boxes:
        raise InputError(f"The marks have no label {background}: name the background's own.")
    objects = [replace(s, role="object") for s in prompts.segments if s.label != background]
    return replace(prompts, segments=(*objects, Segment(int(background), "background")))


def numbered_prompts(prompts: Prompts, region: Region) -> tuple[Prompts, np.ndarray]:
    """Prompts within the region and labelled 1..k, and the table back to the caller's labels."""
    marks = region.clip(prompts.marks)
    marked = _used(marks).tolist()
    if unknown := set(marked) - set(prompts.labels):
        raise InputError(f"The prompts have marks of label {min(unknown)}, but no such segment.")
    present = {*marked, *(box.label for box in prompts.boxes), prompts.background} - {None}
    segments = [segment for segment in prompts.segments if segment.label in present]
    _check_count(len(segments))
    used = [0, *sorted(segment.label for segment in segments)]
    names = np.array(used, marks.dtype if used[-1] <= np.iinfo(marks.dtype).max else np.int64)
    number = {label: at for at, label in enumerate(used)}
    return Prompts(
        _numbered(marks, names),
        tuple(replace(segment, label=number[segment.label]) for segment in segments),
        tuple(replace(p, label=number[p.label]) for p in prompts.points if marks[p.position]),
        tuple(replace(box, label=number[box.label]) for box in prompts.boxes),
    ), names


def as_marks(marks: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
    """Marks as non-negative integers of the given shape."""
    array = _of_shape(np.asarray(marks), shape, "marks")
    if array.dtype.kind == "f" and np.isfinite(array).all() and (array == np.round(array)).all():
        array = array.astype(np.int64)
    if array.dtype.kind not in "ui" or (array.dtype.kind == "i" and array.min() < 0):
        raise InputError("Marks must be whole numbers: 0 for unmarked, and labels from 1 up.")
    return array


def number_labels(marks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The marks as 1..k, and the table from those back to their own values."""
    used = _used(marks)
    _check_count(len(used))
    names = np.insert(used, 0, 0).astype(marks.dtype)
    return _numbered(marks, names), names


def _used(marks: np.ndarray) -> np.ndarray:
    painted = marks[marks != 0]
    small = painted.max(initial=0) < _LARGEST_FOR_TABLE
    return np.flatnonzero(np.bincount(painted.astype(np.intp))) if small else np.unique(painted)


def _check_count(count: int) -> None:
    if count < 2:
        raise InputError(
            "The marks need at least 2 labels, or an object's, on pixels that can be segmented. "
            "Mark the object, and what is not the object."
        )
    if count > MAX_SEGMENTS:
        raise InputError(f"The marks hold {count:,} labels; the limit is {MAX_SEGMENTS:,}.")


def _numbered(marks: np.ndarray, names: np.ndarray) -> np.ndarray:
    kind = np.min_scalar_type(len(names) - 1)
    if names[-1] == len(names) - 1:
        return np.ascontiguousarray(marks, kind)
    numbered = np.zeros(marks.shape, kind)
    numbered[marks != 0] = np.searchsorted(names, marks[marks != 0])
    return numbered


def require_marks_or_segments(marks: object, segments: int | None) -> None:
    if marks is None and segments is None:
        raise InputError("Give marks to say what belongs where, or segments=K to do without.")
    if marks is not None and segments is not None:
        raise InputError("Give marks or segments=K, not both: the marks set how many there are.")


def _of_shape(array: np.ndarray, shape: tuple[int, ...], name: str) -> np.ndarray:
    if array.shape != shape:
        raise InputError(f"The shape of the {name} is {array.shape}, but it must be {shape}.")
    return array


def informative(values: np.ndarray) -> np.ndarray:
    """Drop what storage added: an opaque alpha channel, and the copies of grey saved as RGB."""
    if values.shape[-1] in (2, 4) and values[..., -1].min() == values[..., -1].max():
        values = values[..., :-1]
    # A glance at a few pixels settles it for most colour photos.
    glance = values[(slice(None, None, 16),) * (values.ndim - 1)]
    if values.shape[-1] == 3 and all((v[..., 1:] == v[..., :1]).all() for v in (glance, values)):
        values = values[..., :1]
    return np.ascontiguousarray(values)


def _in_range(values: np.ndarray) -> np.ndarray:
    """Types that single precision cannot hold are moved to 0..1 first."""
    if values.dtype.itemsize <= 2 and values.dtype.kind != "f":
        return values
    low, high = float(values.min()), float(values.max())
    scaled = np.empty(values.shape, np.float32)
    for target, source in zip(scaled, values, strict=True):
        target[...] = (source.astype(np.float64) - low) / (high - low or 1.0)
    return scaled
