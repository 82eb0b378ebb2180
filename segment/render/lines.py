"""Smooth boundary lines and dots, at a cost that follows their length and not the photo's area."""

import math

import numpy as np
from PIL import Image


def line_width(shape: tuple[int, ...]) -> float:
    """A width in pixels that looks the same on any photo that is fitted to a screen."""
    return max(1.5, math.sqrt(shape[0] * shape[1]) / 450)


def boundary_lines(labels: np.ndarray, width: float) -> np.ndarray:
    """The coverage (0..255) of lines that run between pixels of different labels."""
    discs = _Coverage(labels.shape, width / 2)
    discs.stamp(labels[1:] != labels[:-1], (0.5, 0))
    discs.stamp(labels[:, 1:] != labels[:, :-1], (0, 0.5))
    return discs.inside()


def dots(centres: np.ndarray, radius: float) -> Image.Image:
    """The coverage (0..255) of a disc on each true pixel of `centres`."""
    discs = _Coverage(centres.shape, radius)
    discs.stamp(centres, (0, 0))
    return Image.fromarray(discs.inside())


class _Coverage:
    """Coverage by discs of one radius, with a margin so that no disc needs clipping."""

    def __init__(self, shape: tuple[int, ...], radius: float):
        self.radius = radius
        self.margin = math.ceil(radius) + 1
        self.coverage = np.zeros([side + 2 * self.margin for side in shape], np.uint8)

    def stamp(self, centres: np.ndarray, shift: tuple[float, float]) -> None:
        """Put a disc on each true pixel, moved by a fraction of a pixel."""
        stride = self.coverage.shape[1]
        rows, columns = np.divmod(np.flatnonzero(centres), max(centres.shape[1], 1))
        corners = rows * stride + columns
        if (cell := int(self.radius / 3)) > 1:  # Wide discs this close together look like one.
            cells = rows // cell * stride + columns // cell
            corners = corners[np.unique(cells, return_index=True)[1]]
        steps = np.arange(-self.margin, self.margin + 1)
        distance = np.hypot(steps[:, None] - shift[0], steps - shift[1])
        disc = (255 * np.clip(self.radius + 0.5 - distance, 0, 1)).astype(np.uint8)
        flat = self.coverage.reshape(-1)
        for row, column in zip(*np.nonzero(disc), strict=True):
            places = corners + (row * stride + column)
            flat[places] = np.maximum(flat[places], disc[row, column])

    def inside(self) -> np.ndarray:
        inside = slice(self.margin, -self.margin)
        return self.coverage[inside, inside]
