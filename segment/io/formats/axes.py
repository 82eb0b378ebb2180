"""Decide which axes of a stored array are depth, height, width and channels."""

import math

import numpy as np

from segment.errors import InputError

Shape = tuple[int, ...]

UNKNOWN = "Q"
_MOST_COLOR_CHANNELS = 4
_SHORTEST_SURE_WIDTH = 9
# tifffile's letters: samples are channels, and a series in time is segmented like one in depth.
_SYNONYMS = str.maketrans("ST", "CZ")


def resolve_axes(shape: Shape, stored: str, stated: str | None, expected: str | None) -> str:
    """One of Z, Y, X and C for each axis of `shape`.

    Args:
        stored: What the file says, with `UNKNOWN` where it does not.
        stated: What the user says.
        expected: The spatial axes of the photo, when this is its marks.
    """
    if stated is not None:
        return _check_stated(shape, stated)
    if expected is not None and len(shape) == len(expected):
        return stored if set(stored) == set(expected) else expected
    if expected is not None and len(shape) == len(expected) + 1 and set(stored) == {UNKNOWN}:
        return expected + "C"
    if "T" in stored and "Z" in stored:
        raise InputError("it holds a stack for each of several times: save one time point.")
    axes = stored.translate(_SYNONYMS)
    if not _is_complete(axes):
        axes = _guess(shape, axes)
    if not _is_complete(axes):
        examples = {3: "ZYX, CYX or YXC", 4: "ZYXC, ZCYX or CZYX"}.get(len(shape))
        if examples is None:
            raise InputError(f"an array of shape {shape} is no image: save 2 to 4 axes.")
        raise InputError(
            f"the file does not say what the axes of its shape {shape} are: "
            f"give --axes, such as {examples}."
        )
    return axes


def spatial_shape(shape: Shape, axes: str) -> Shape:
    """The lengths of the axes that are not known to hold channels."""
    return tuple(length for length, axis in zip(shape, axes, strict=True) if axis not in "CS")


def count_channels(shape: Shape, axes: str) -> int:
    """How many values each pixel has."""
    return math.prod(shape) // max(1, math.prod(spatial_shape(shape, axes)))


def arrange(array: np.ndarray, axes: str) -> np.ndarray:
    """The array as (Z,) Y, X (, C), without a depth or channel axis of length 1."""
    order = [axis for axis in "ZYXC" if axis in axes]
    array = array.transpose([axes.index(axis) for axis in order])
    return array.squeeze(
        tuple(i for i, axis in enumerate(order) if axis in "ZC" and array.shape[i] == 1)
    )


def _is_complete(axes: str) -> bool:
    return len(set(axes)) == len(axes) and set("YX") <= set(axes) <= set("ZYXC")


def _check_stated(shape: Shape, stated: str) -> str:
    axes = stated.upper().translate(_SYNONYMS)
    if len(axes) != len(shape) or not _is_complete(axes):
        raise InputError(
            f"--axes {stated} does not fit the shape {shape}: "
            "give one letter an axis, with Y and X, and with Z or C for the others."
        )
    return axes


def _guess(shape: Shape, axes: str) -> str:
    """Fill in the unknown axes where only one reading is likely."""
    if set(axes) != {UNKNOWN}:
        return "".join(axis if axis in "ZYXC" else "Z" for axis in axes)
    if len(shape) == 2:
        return "YX"
    if len(shape) not in (3, 4) or min(shape[:-1]) <= _MOST_COLOR_CHANNELS:
        return axes
    if len(shape) == 4:
        return "ZYXC" if shape[-1] < _SHORTEST_SURE_WIDTH else axes
    if shape[-1] == 3:
        return "YXC"
    return "ZYX" if shape[-1] >= _SHORTEST_SURE_WIDTH else axes
