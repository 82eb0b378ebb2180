"""Marks as connected strokes on the grid of SAM's masks, and points along them."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

GRID = 256
"""A mask has this many cells along each side of the picture."""
_MOST_PLACES = 2_000

Place = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Stroke:
    """`places`, (m, 2), are its pixels as y and x from 0 to 1. `cells` are flat, on the grid."""

    label: int
    places: np.ndarray
    cells: np.ndarray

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
    cells = (places * GRID).astype(np.intp) @ (GRID, 1)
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
            strokes.append(Stroke(int(label), places[sample], np.unique(cells[own[part]])))
    return sorted(strokes, key=lambda stroke: -len(stroke.cells))
