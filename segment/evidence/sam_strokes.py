"""Marks as connected strokes on the grid of SAM's masks, and points along them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from segment.graph.resizing import resize_nearest
from segment.prompts import Box

GRID = 256
"""A mask has this many cells along each side of the picture."""
_MOST_PLACES = 2_000
_DOT = 0.03  # Of the picture's side.

Place = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Stroke:
    """`places`, (m, 2), are a sample of its `area` pixels, as y and x from 0 to 1."""

    label: int
    places: np.ndarray
    area: int

    @cached_property
    def cells(self) -> np.ndarray:
        """The flat index of each place's cell."""
        return (self.places * GRID).astype(np.intp) @ (GRID, 1)

    @property
    def is_dot(self) -> bool:
        return bool(np.ptp(self.places, axis=0).max() < _DOT)

    def points(self, count: int) -> list[Place]:
        """The most central place in each of so many equal parts along its main axis."""
        centred = self.places - self.places.mean(axis=0)
        order = np.argsort(centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1], kind="stable")
        parts = np.array_split(self.places[order], min(count, len(order)))
        middles = [part[np.hypot(*(part - part.mean(axis=0)).T).argmin()] for part in parts]
        return [(float(y), float(x)) for y, x in middles]


def find_strokes(marks: np.ndarray) -> list[Stroke]:
    """The connected strokes of every label, largest first."""
    pixels = np.flatnonzero(marks != 0)
    if not len(pixels):
        return []
    places = (np.transpose(np.unravel_index(pixels, marks.shape)) + 0.5) / marks.shape
    # In a picture smaller than the grid, the cells of touching pixels lie apart.
    shape = np.minimum(marks.shape, GRID)
    strokes = []
    for label, (own,) in ndimage.value_indices(marks.take(pixels)).items():
        painted = np.zeros(shape, bool)
        at = tuple((places[own] * shape).astype(np.intp).T)
        painted[at] = True
        components = ndimage.label(painted, np.ones((3, 3)))[0][at]
        for (part,) in ndimage.value_indices(components).values():
            sample = own[part[:: len(part) // _MOST_PLACES + 1]]
            strokes.append(Stroke(int(label), places[sample], len(part)))
    return sorted(strokes, key=lambda stroke: -stroke.area)


def cells_of(strokes: Iterable[Stroke]) -> np.ndarray:
    return np.concatenate([np.zeros(0, np.intp), *(stroke.cells for stroke in strokes)])


def on_grid(box: Box, shape: tuple[int, ...]) -> np.ndarray:
    """The cells that a box touches: those of its mask, if it has one."""
    start, stop = np.multiply(box.start, GRID) // shape, -(np.multiply(box.stop, -GRID) // shape)
    covered = np.zeros((GRID, GRID), bool)
    window = tuple(map(slice, start, stop))
    covered[window] = True if box.mask is None else resize_nearest(box.mask, tuple(stop - start))
    return covered
