"""Slices of a stack, laid out as one picture."""

import math
from itertools import pairwise

import numpy as np

_MOST_SLICES = 16
_MOST_PIXELS = 16_000_000
_SMALLEST_SIDE = 256
_GAP = 4


def shown_slices(shape: tuple[int, ...], marked: np.ndarray) -> list[int]:
    """A slice from each of some equal parts of the stack: one of `marked`, or the middle one."""
    count = min(shape[0], _MOST_SLICES, max(1, _MOST_PIXELS // (shape[1] * shape[2])))
    bounds = np.arange(count + 1) * shape[0] // count
    parts = (np.arange(start, end) for start, end in pairwise(bounds))
    choices = (np.intersect1d(part, marked).tolist() or part.tolist() for part in parts)
    return [choice[len(choice) // 2] for choice in choices]


def montage(stack: np.ndarray, slices: list[int]) -> np.ndarray:
    """Those slices row by row, with zeros between them. Small ones are enlarged."""
    zoom = math.ceil(_SMALLEST_SIDE / max(stack.shape[1:3]))
    height, width = stack.shape[1] * zoom, stack.shape[2] * zoom
    columns = math.ceil(math.sqrt(len(slices)))
    rows = math.ceil(len(slices) / columns)
    shape = (rows * (height + _GAP) - _GAP, columns * (width + _GAP) - _GAP)
    tiled = np.zeros(shape + stack.shape[3:], stack.dtype)
    for place, index in enumerate(slices):
        top, left = place // columns * (height + _GAP), place % columns * (width + _GAP)
        tiled[top : top + height, left : left + width] = (
            stack[index].repeat(zoom, axis=0).repeat(zoom, axis=1)
        )
    return tiled
