"""Colour, ridges, edges and roughness at several scales, a tile at a time.

The set follows ilastik's (Berg et al. 2019). Scales are in units of the finest pixel spacing.
"""

import math
from collections.abc import Iterator
from itertools import combinations, pairwise, product

import numpy as np
from scipy import ndimage

from segment.graph.grid import Index, Shape, along, downsample, interpolate
from segment.graph.pyramid import Level

_VARIANCES = (0.5, 1.5, 5.5, 21.5)
_ROUGHNESS_VARIANCE = 13.5
_CONTEXT_STEP, _CONTEXT_BLUR = 8, 2.0
_TILE_VALUES = {2: 1 << 21, 3: 1 << 24}


class Features:
    """Of one image.

    Args:
        matrix, offset: `matrix @ pixel + offset` gives the channels to describe. Shapes are
            measured in the first of them.
    """

    def __init__(self, level: Level, matrix: np.ndarray, offset: np.ndarray) -> None:
        self._level = level
        self._matrix, self._offset = matrix.astype(np.float32), offset.astype(np.float32)
        # Nothing varies along an axis of length 1, as if its pixels were infinitely long.
        sizes = np.where(np.array(level.shape) > 1, level.spacing, np.inf)
        self._sizes = sizes / min(sizes.min(), level.spacing.max())
        self._halo = [_reach(size) for size in self._sizes]
        self._steps = tuple(max(1, round(_CONTEXT_STEP / size)) for size in self._sizes)
        blur = (0, *(_CONTEXT_BLUR * _CONTEXT_STEP / self._sizes / self._steps))
        coarse = self._channels(downsample(level.values, self._steps))
        self._context = ndimage.gaussian_filter(coarse, blur, truncate=3)
        self.count = 3 * len(matrix) + 3 * len(_VARIANCES) - 2

    def tiles(self) -> Iterator[Index]:
        """Boxes of nearly equal size that cover the image."""
        shape, room = self._level.shape, _TILE_VALUES[len(self._sizes)] / self.count
        cuts = {}
        for done, axis in enumerate(np.argsort(shape)):
            parts = math.ceil(shape[axis] / max(room ** (1 / (len(shape) - done)), 16))
            cuts[axis] = [shape[axis] * part // parts for part in range(parts + 1)]
            room /= shape[axis] / parts
        return product(*(map(slice, cuts[axis], cuts[axis][1:]) for axis in sorted(cuts)))

    def within(self, box: Index) -> np.ndarray:
        """(features, cells), with the box's cells in C order."""
        shape = tuple(part.stop - part.start for part in box)
        features = np.empty((self.count, *shape), np.float32)
        for target, source in zip(features, self._maps(box, shape), strict=True):
            target[...] = _middle(source, shape)
        return features.reshape(self.count, -1)

    def _maps(self, box: Index, shape: Shape) -> Iterator[np.ndarray]:
        for number, channel in enumerate(self._channels(self._padded(box))):
            if number:  # Only the first channel is blurred far enough to need the whole halo.
                channel = _middle(channel, tuple(n + 2 * 3 for n in shape))
            blurs = [channel]
            for start, stop in pairwise((0, *_VARIANCES[: 2 if number else None])):
                blurs.append(self._blur(blurs[-1], start, stop))
            yield blurs[1]
            yield blurs[2]
            yield _middle(blurs[2], shape) - self._surroundings(number, box)
            if not number:
                detail = np.abs(_middle(channel, blurs[1].shape) - blurs[1])
                yield self._blur(detail, 0, _ROUGHNESS_VARIANCE)
                for blur, variance in zip(blurs[2:], _VARIANCES[1:], strict=True):
                    yield from self._derivatives(blur, variance, shape)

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

    def _blur(self, array: np.ndarray, start: float, stop: float) -> np.ndarray:
        """From one variance to a greater one. The array loses its margins."""
        for axis, size in enumerate(self._sizes):
            for gap, weight in _passes(start / size**2, stop / size**2):
                total = array[along(axis, slice(gap, -gap))] * np.float32(1 / weight - 2)
                total += array[along(axis, slice(2 * gap, None))]
                total += array[along(axis, slice(-2 * gap))]
                total *= np.float32(weight)
                array = total
        return array

    def _derivatives(self, blur: np.ndarray, variance: float, shape: Shape) -> Iterator[np.ndarray]:
        """The gradient's length, and the Hessian's trace and anisotropy, normalised for scale.

        In a picture the last two give its eigenvalues; in a volume they cost far less than those.
        """
        gaps = np.array([_gap(variance, size) for size in self._sizes])
        units = (math.sqrt(variance) / (gaps * self._sizes)).astype(np.float32)
        moves = np.diag(gaps)
        twice = 2 * _middle(blur, shape)
        slope, trace, squares = np.zeros((3, *shape), np.float32)
        for move, unit in zip(moves, units, strict=True):
            ahead, behind = _middle(blur, shape, move), _middle(blur, shape, -move)
            slope += np.square((ahead - behind) * (unit / 2))
            curvature = (ahead + behind - twice) * unit**2
            trace += curvature
            squares += np.square(curvature)
        for one, other in combinations(range(len(shape)), 2):
            along_both, across = moves[one] + moves[other], moves[one] - moves[other]
            twist = _middle(blur, shape, along_both) + _middle(blur, shape, -along_both)
            twist -= _middle(blur, shape, across)
            twist -= _middle(blur, shape, -across)
            squares += np.square(twist) * ((units[one] * units[other]) ** 2 / 8)
        yield np.sqrt(slope)
        yield trace
        yield np.sqrt(np.abs(squares - np.square(trace) / len(shape)))


def _passes(start: float, stop: float) -> Iterator[tuple[int, float]]:
    """The gap and outer weight of three-tap filters that add up to a Gaussian.

    The smoother an image is, the further apart the taps may lie, as in the à trous transform.
    """
    while (remaining := stop - start) > 0.01:
        gap = max(1, min(int(2 * math.sqrt(start)), math.ceil(math.sqrt(2 * remaining))))
        weight = min(0.25, remaining / (2 * gap**2))
        start += 2 * weight * gap**2
        yield gap, weight


def _gap(variance: float, size: float) -> int:
    """Between the pixels that a derivative compares."""
    return max(1, int(math.sqrt(variance) / size / 1.4))


def _reach(size: float) -> int:
    """How many pixels of this size, on each side, a pixel's features depend on."""
    ends = np.array([0, *_VARIANCES]) / size**2
    blurs = sum(gap for span in pairwise(ends) for gap, _ in _passes(*span))
    roughness = 1 + sum(gap for gap, _ in _passes(0, _ROUGHNESS_VARIANCE / size**2))
    return max(blurs + _gap(_VARIANCES[-1], size), roughness, 3)


def _middle(array: np.ndarray, shape: Shape, move: np.ndarray | int = 0) -> np.ndarray:
    starts = ((np.array(array.shape) - shape) // 2 + move).tolist()
    return array[tuple(slice(start, start + n) for start, n in zip(starts, shape, strict=True))]
