"""A hard mask made soft: opacity, and the object's own colour, along its boundary."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from segment.errors import InputError
from segment.matting.fringe import solve_fringe
from segment.result import Segmentation


@dataclass(frozen=True, eq=False)
class Matte:
    """The image is `alpha` × `foreground` + (1 − `alpha`) × some background.

    Attributes:
        alpha: Opacity from 0 to 1, as float32 (height, width).
        foreground: Of the image's shape and type. It differs from the image only where alpha is
            between 0 and 1.
    """

    alpha: np.ndarray
    foreground: np.ndarray


def matte(
    image: ArrayLike,
    result_or_mask: Segmentation | ArrayLike,
    trimap: ArrayLike | None = None,
    *,
    marks: ArrayLike | None = None,
) -> Matte:
    """Find how opaque an object is along its boundary, and its colour without the background's.

    Args:
        image: (height, width), and optionally a last axis of channels, in any numeric type.
        result_or_mask: True on the object. Of a segmentation, the object is every segment but
            the background, or the lowest label if none is the background.
        trimap: 0 on the background, 255 on the object (1 if it holds floats), and anything
            between where alpha is to be solved. Without one, the image decides where that is.
        marks: Not 0 where the mask is certain, as it is under strokes.

    Raises:
        InputError: If the arguments do not fit together.
    """
    pixels, mask = np.asarray(image), _as_mask(result_or_mask)
    if pixels.dtype.kind not in "buif" or pixels.size == 0:
        raise InputError("The image must be an array of real numbers, and not empty.")
    if mask.ndim != 2 or pixels.ndim > 3:
        raise InputError("A matte is made of a 2-D picture. Give a volume's slices one at a time.")
    for name, array in ("mask", mask), ("trimap", trimap), ("marks", marks):
        if array is not None and np.shape(array) != pixels.shape[:2]:
            raise InputError(
                f"The shape of the {name} is {np.shape(array)}, but it must be {pixels.shape[:2]}."
            )
    known = np.zeros_like(mask) if marks is None else np.asarray(marks) != 0
    if trimap is not None:
        levels = np.asarray(trimap)
        opaque = levels >= (1 if levels.dtype.kind == "f" else 255)
        known = opaque | (levels <= 0)
        mask = np.where(known, opaque, mask)

    foreground = pixels.reshape(*mask.shape, -1).copy()
    fringe = solve_fringe(foreground, mask, known, is_trimap=trimap is not None)
    fringe.recolor(foreground)
    return Matte(fringe.opacity(mask, np.float32), foreground.reshape(pixels.shape))


def _as_mask(given: Segmentation | ArrayLike) -> np.ndarray:
    if not isinstance(given, Segmentation):
        return np.asarray(given) != 0
    labels = given.labels
    if given.background is None:
        return labels == labels[labels != 0].min()
    return (labels != 0) & (labels != given.background)
