"""The grid that a matte is solved on, and the way back from it to pixels."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from segment.graph.grid import dilate, downsample
from segment.matting.alpha import stretch
from segment.matting.foreground import estimate_colors, unmix

_CHUNK = 1 << 16  # Pixels.
# Two colours say little about a pixel's alpha if they are nearer than this, or so many grains.
_LEAST_CONTRAST = 0.06
_GRAINS = 10

Piece = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
"""Some pixels' rows, columns, alpha, and foreground as (pixels, channels) in the image's type."""


class Cells:
    """An image, (height, width, channels), in squares of `step` pixels a side.

    Attributes:
        colors: From 0 to 1, (channels, rows, columns).
        guide: The same in at most three channels.
    """

    def __init__(self, image: np.ndarray, step: int) -> None:
        self._image, self._step = image, step
        self.steps = step, step
        means = _planes(image if step == 1 else downsample(image, self.steps))
        self._low = float(means.min())
        self._span = float(means.max()) - self._low or 1.0
        self.colors = self.guide = self._scaled(means)
        if len(means) > 3:
            self.guide = np.stack([part.mean(axis=0) for part in np.array_split(self.colors, 3)])

    def to_pixels(self, alpha: np.ndarray, band: np.ndarray) -> Iterator[Piece]:
        """The pixels of the band's cells, with their alpha and the foreground's colour."""
        near = np.flatnonzero(dilate(band))
        front, back = estimate_colors(self.colors, alpha, near)
        table = np.vstack([alpha.take(near), front, back])
        if self._step == 1:
            yield self._unmixed(*np.divmod(near, band.shape[1]), table)
            return
        numbers = np.zeros(band.shape, np.intp)
        numbers.put(near, np.arange(len(near)))
        around = np.lib.stride_tricks.sliding_window_view(np.pad(numbers, 1, "edge"), (3, 3))
        down, across = np.divmod(np.arange(self._step**2), self._step)
        weights = _bilinear_weights(self._step)
        cells = np.argwhere(band)
        for part in np.array_split(cells, 1 + len(cells) * self._step**2 // _CHUNK):
            values = table.take(around[part[:, 0], part[:, 1]].reshape(-1, 9), axis=1) @ weights
            # Past the frame, the last row or column is found again.
            rows = np.minimum(part[:, :1] * self._step + down, self._image.shape[0] - 1)
            columns = np.minimum(part[:, 1:] * self._step + across, self._image.shape[1] - 1)
            yield self._unmixed(rows.ravel(), columns.ravel(), values.reshape(len(table), -1))

    def _unmixed(self, rows: np.ndarray, columns: np.ndarray, table: np.ndarray) -> Piece:
        """From rows of alpha, then the foreground's channels, then the background's."""
        values = self._image[rows, columns]
        seen, alpha = self._scaled(_planes(values)), table[0]
        front, back = np.split(table[1:], 2)
        if self._step > 1:
            alpha = _with_detail(seen, alpha, front, back, self._noise)
        partial = np.flatnonzero((alpha > 0) & (alpha < 1))
        front = unmix(seen, alpha, front, back).take(partial, axis=1).clip(0, 1)
        front = front * self._span + self._low
        values[partial] = (front if values.dtype.kind == "f" else np.rint(front)).T
        return rows, columns, alpha, values

    @cached_property
    def _noise(self) -> float:
        """The difference of colour that grain would drown."""
        stride = 1 + max(self._image.shape[:2]) // 100
        # Pixels half a cell apart, since a camera's grain is wider than one.
        pixels, others = (self._image[at::stride, at::stride] for at in (0, self._step // 2))
        pixels = pixels[: others.shape[0], : others.shape[1]]
        grain = np.median(np.abs(_planes(pixels) - _planes(others))) if others.size else 0
        return max(_LEAST_CONTRAST, _GRAINS * float(grain) / self._span)

    def _scaled(self, planes: np.ndarray) -> np.ndarray:
        planes -= self._low
        planes /= self._span
        return planes


def _planes(values: np.ndarray) -> np.ndarray:
    """A finite float32 copy, with the channels first."""
    planes = np.moveaxis(values, -1, 0).astype(np.float32, order="C")
    return np.nan_to_num(planes, False, 0, 0, 0) if values.dtype.kind == "f" else planes


def _bilinear_weights(step: int) -> np.ndarray:
    """From a cell and its neighbours to the cell's pixels: (9, step²)."""
    places = (np.arange(step) + 0.5) / step - 0.5
    hats = np.maximum(1 - np.abs(places - np.arange(-1, 2)[:, None]), 0).astype(np.float32)
    return np.kron(hats, hats)


def _with_detail(
    seen: np.ndarray, alpha: np.ndarray, front: np.ndarray, back: np.ndarray, noise: float
) -> np.ndarray:
    """Move interpolated alpha to where each pixel's own colour lies between the two."""
    apart = front - back
    change = np.einsum("cn,cn->n", seen - back - alpha * apart, apart)
    change /= np.einsum("cn,cn->n", apart, apart) + noise**2
    # Where the cells are all opaque or all clear, the detail is texture or grain.
    change *= np.minimum(16 * alpha * (1 - alpha), 1)
    return stretch(alpha + change, 1.03)
