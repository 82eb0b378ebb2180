"""Strokes as the page sends them, and the pixels that they cover."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from segment.errors import InputError

_LARGEST_VALUE = 2**32 - 1
_LARGEST_SIZE = 20_000
_FARTHEST = 1_000_000


@dataclass(frozen=True)
class Stroke:
    """A line with round ends, `size` pixels wide, through (x, y) points.

    It paints the label `value`, or erases if that is None. The first pixel's centre is (0.5, 0.5).
    """

    value: int | None
    size: int
    points: tuple[tuple[float, float], ...]


Strokes = tuple[Stroke, ...]


def parse_strokes(items: Any) -> Strokes:
    """Strokes from their JSON form."""
    try:
        strokes = tuple(
            Stroke(item["value"], item["size"], tuple((x, y) for x, y in item["points"]))
            for item in items
        )
        if all(map(_is_valid, strokes)):
            return strokes
    except (KeyError, TypeError, ValueError):
        pass
    raise InputError("Each stroke needs a value, a size and a list of [x, y] points.")


def _is_valid(stroke: Stroke) -> bool:
    return (
        (stroke.value is None or _is_whole(stroke.value, 0, _LARGEST_VALUE))
        and _is_whole(stroke.size, 1, _LARGEST_SIZE)
        and bool(stroke.points)
        and all(abs(x) < _FARTHEST and abs(y) < _FARTHEST for x, y in stroke.points)
    )


def _is_whole(number: object, least: int, most: int) -> bool:
    return type(number) is int and least <= number <= most


class Painter:
    """Paints strokes over an image of label values. Strokes that it has seen cost nothing."""

    def __init__(self, saved: np.ndarray, unmarked: int) -> None:
        self._ground, self._unmarked = saved, unmarked
        self._values = saved.copy()
        self._painted: Strokes = ()

    def paint(self, strokes: Strokes) -> np.ndarray:
        """The values under these strokes. The next call reuses the array."""
        if strokes[: len(self._painted)] != self._painted:
            self._values, self._painted = self._ground.copy(), ()
        for stroke in strokes[len(self._painted) :]:
            value = self._unmarked if stroke.value is None else stroke.value
            roomy = np.promote_types(self._values.dtype, np.min_scalar_type(value))
            self._values = self._values.astype(roomy, copy=False)
            _stamp(self._values, stroke, value)
        self._painted = strokes
        return self._values


def _stamp(values: np.ndarray, stroke: Stroke, value: int) -> None:
    points, size = np.array(stroke.points, float), stroke.size
    corners = np.floor(points - (size - 1) / 2).astype(int)
    start = np.maximum(corners.min(axis=0), 0)
    end = np.minimum(corners.max(axis=0) + size, values.shape[::-1])
    if (end <= start).any():
        return
    cover = Image.new("1", tuple((end - start).tolist()))
    pen = ImageDraw.Draw(cover)
    centres = (np.floor(points) - start).ravel().tolist()
    pen.line(centres, fill=1, width=size)
    pen.point(centres, fill=1)  # Pillow draws no ellipse that is one pixel wide.
    for left, top in (corners - start).tolist():
        pen.ellipse((left, top, left + size - 1, top + size - 1), fill=1)
    np.copyto(values[start[1] : end[1], start[0] : end[0]], value, where=np.asarray(cover))
