"""Colour, ridges, blobs and roughness at several scales, a tile at a time.

Scales are in units of the finest pixel spacing.
"""

import math
from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np
from scipy import ndimage

from segment.graph.filters import blur, blur_reach, curvature_reach, curvatures, extremes, middle
from segment.graph.grid import Index, Shape, downsample, interpolate
from segment.graph.pyramid import Level

_VARIANCES = (0.5, 1.5, 5.5, 21.5)
_ROUGHNESS_VARIANCE = 13.5
_STEP_RADIUS = 2
_CONTEXT_STEP, _CONTEXT_BLUR = 8, 2.0
_TILE_VALUES = {2: 1 << 21, 3: 1 << 22}


class Features:
    """Of one image.

    Args:
        matrix, offset: `matrix @ pixel + offset` gives the channels to describe. Shapes are
            measured in the first of them.

    Attributes:
        count: The number of features.
        sizes: The sides of a pixel, where the shortest is 1.
        step_radii: In pixels along each axis, how far to look for the two sides of an edge.
    """

    def __init__(self, level: Level, matrix: np.ndarray, offset: np.ndarray) -> None:
        self._level = level
        self._matrix, self._offset = matrix.astype(np.float32), offset.astype(np.float32)
        # Nothing varies along an axis of length 1, as if its pixels were infinitely long.
        sizes = np.where(np.array(level.shape) > 1, level.spacing, np.inf)
        self.sizes = sizes / min(sizes.min(), level.spacing.max())
        self.step_radii = tuple(round(_STEP_RADIUS / size) for size in self.sizes)
        self._halo = [_reach(size) for size in self.sizes]
        self._roughness_halo = np.array([blur_reach(s, 0, _ROUGHNESS_VARIANCE) for s in self.sizes])
        self._steps = tuple(max(1, round(_CONTEXT_STEP / size)) for size in self.sizes)
        sigmas = (0, *(_CONTEXT_BLUR * _CONTEXT_STEP / self.sizes / self._steps))
        coarse = self._channels(downsample(level.values, self._steps))
        self._context = ndimage.gaussian_filter(coarse, sigmas, truncate=3)
        self.count = 4 * len(matrix) + 2 * len(_VARIANCES) - 1

    def tiles(self) -> Iterator[Index]:
        """Boxes of nearly equal size that cover the image."""
        shape, room = self._level.shape, _TILE_VALUES[len(self.sizes)] / self.count
        cuts = {}
        for done, axis in enumerate(np.argsort(shape)):
            parts = math.ceil(shape[axis] / max(room ** (1 / (len(shape) - done)), 16))
            cuts[axis] = [shape[axis] * part // parts for part in range(parts + 1)]
            room /= shape[axis] / parts
        return product(*(map(slice, cuts[axis], cuts[axis][1:]) for axis in sorted(cuts)))

    def within(self, box: Index) -> np.ndarray:
        """(features, cells), with the box's cells in C order. It may pass the border."""
        shape = tuple(part.stop - part.start for part in box)
        features = np.empty((self.count, *shape), np.float32)
        for target, source in zip(features, self._maps(box, shape), strict=True):
            target[...] = middle(source, shape)
        return features.reshape(self.count, -1)

    def _maps(self, box: Index, shape: Shape) -> Iterator[np.ndarray]:
        """First come each channel's stepped colours, and then its smooth ones."""
        channels = self._channels(self._padded(box))
        fine = [blur(channel, self.sizes, 0, _VARIANCES[0]) for channel in channels]
        colors = [blur(channel, self.sizes, *_VARIANCES[:2]) for channel in fine]
        yield from (self._stepped(color, shape) for color in colors)
        yield from colors
        yield from fine
        for number, color in enumerate(colors):
            yield middle(color, shape) - self._surroundings(number, box)
        needed = tuple(shape + 2 * self._roughness_halo)
        detail = np.abs(middle(channels[0], needed) - middle(fine[0], needed))
        yield blur(detail, self.sizes, 0, _ROUGHNESS_VARIANCE)
        smooth = colors[0]
        for start, stop in pairwise((_VARIANCES[1], *_VARIANCES[1:])):
            smooth = blur(smooth, self.sizes, start, stop)
            yield from curvatures(smooth, self.sizes, stop, shape)

    def _stepped(self, color: np.ndarray, shape: Shape) -> np.ndarray:
        """The nearer of the extremes round each pixel, which turns a blurred edge into a step.

        Else the rim of a bright object would have the colour of a dim one.
        """
        radii = self.step_radii
        low, high = extremes(middle(color, tuple(shape + 2 * np.array(radii))), radii)
        return low + (high - low) * (2 * middle(color, shape) > low + high)

    def _channels(self, values: np.ndarray) -> np.ndarray:
        flat = values.reshape(-1, values.shape[-1]).astype(np.float32, copy=False)
        mixed = self._matrix * flat.T if flat.shape[1] == 1 else self._matrix @ flat.T
        mixed += self._offset[:, None]
        return mixed.reshape(-1, *values.shape[:-1])

    def _padded(self, box: Index) -> np.ndarray:
        """The box with its halo, which is mirrored at the image's border."""
        window, missing = [], []
        for part, halo, length in zip(box, self._halo, self._level.shape, strict=True):
            start, stop = max(part.start - halo, 0), min(part.stop + halo, length)
            window.append(slice(start, stop))
            missing.append((start - part.start + halo, part.stop + halo - stop))
        return np.pad(self._level.values[tuple(window)], [*missing, (0, 0)], "symmetric")

    def _surroundings(self, channel: int, box: Index) -> np.ndarray:
        pairs = list(zip(box, self._steps, strict=True))
        near = [
            slice(max(part.start // step - 1, 0), part.stop // step + 2) for part, step in pairs
        ]
        moved = tuple(
            slice(part.start - cells.start * step, part.stop - cells.start * step)
            for (part, step), cells in zip(pairs, near, strict=True)
        )
        return interpolate(self._context[channel][tuple(near)], self._steps, moved)


def _reach(size: float) -> int:
    """How many pixels of this size, on each side, a pixel's features depend on."""
    blurs = sum(blur_reach(size, *span) for span in pairwise((0, *_VARIANCES)))
    roughness = blur_reach(size, 0, _VARIANCES[0]) + blur_reach(size, 0, _ROUGHNESS_VARIANCE)
    return max(blurs + curvature_reach(size, _VARIANCES[-1]), roughness)
