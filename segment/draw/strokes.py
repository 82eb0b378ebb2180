"""The pixels that a stroke covers."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from segment.marks.objects_file import Vertices

_LONGEST_STEP = 64


def paint_stroke(values: np.ndarray, points: Vertices, size: float, value: int) -> None:
    """Set each pixel whose centre is within `size` / 2 of the line, or that holds a point."""
    radius, (height, width) = max(size, 1) / 2, values.shape
    for start, step in _steps(points, max(size, _LONGEST_STEP)):
        left, right = _span(start.real, step.real, radius, width)
        top, bottom = _span(start.imag, step.imag, radius, height)
        if left >= right or top >= bottom:
            continue
        offsets = np.arange(left, right) + 1j * np.arange(top, bottom)[:, None] + 0.5 + 0.5j - start
        along = (offsets / step).real.clip(0, 1) if step else 0
        values[top:bottom, left:right][abs(offsets - along * step) <= radius] = value
    for x, y in points:
        if 0 <= x < width and 0 <= y < height:
            values[int(y), int(x)] = value


def _steps(points: Vertices, longest: float) -> Iterator[tuple[complex, complex]]:
    """Each start and step as x + iy. Short steps keep a long diagonal from costing its square."""
    places = [complex(*point) for point in points]
    for start, end in pairwise([*places, places[-1]]):
        count = math.ceil(abs(end - start) / longest) or 1
        step = (end - start) / count
        yield from ((start + number * step, step) for number in range(count))


def _span(start: float, step: float, radius: float, length: int) -> tuple[int, int]:
    low, high = sorted((start, start + step))
    return max(math.floor(low - radius), 0), min(math.ceil(high + radius), length)
