"""Filters for tiles with a halo. Each gives only the cells that it can compute in full.

They are sums of shifted slices, which numpy does several times faster than scipy's filters.
`sizes` are the sides of a pixel, and variances and radii are in the same unit.
"""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from segment.graph.grid import Shape, along


def blur(array: np.ndarray, sizes: np.ndarray, start: float, stop: float) -> np.ndarray:
    """Take a Gaussian blur of variance `start` on to variance `stop`."""
    factor = 1.0
    for axis, size in enumerate(sizes):
        for gap, weight in _passes(start / size**2, stop / size**2):
            if weight == 0.25:  # (1, 2, 1) is (1, 1) twice, which takes half the time.
                for _ in range(2):
                    array = array[along(axis, slice(gap, None))] + array[along(axis, slice(-gap))]
            else:
                total = array[along(axis, slice(gap, -gap))] * np.float32(1 / weight - 2)
                total += array[along(axis, slice(2 * gap, None))]
                total += array[along(axis, slice(-2 * gap))]
                array = total
            factor *= weight
    return array * np.float32(factor) if factor < 1 else array


def blur_reach(size: float, start: float, stop: float) -> int:
    """The cells that `blur` takes off each end of an axis."""
    return sum(gap for gap, _ in _passes(start / size**2, stop / size**2))


def curvatures(
    array: np.ndarray, sizes: np.ndarray, variance: float, shape: Shape
) -> tuple[np.ndarray, np.ndarray]:
    """The Hessian's trace and anisotropy, normalised for the variance of the array's blur.

    In a picture they give its eigenvalues, and in a volume they cost far less than those.
    """
    gaps = np.array([curvature_reach(size, variance) for size in sizes])
    units = (variance / (gaps * sizes) ** 2).astype(np.float32)
    moves, twice = np.diag(gaps), 2 * middle(array, shape)

    def both_ways(move: np.ndarray) -> np.ndarray:
        return middle(array, shape, move) + middle(array, shape, -move)

    trace, squares = np.zeros((2, *shape), np.float32)
    for move, unit in zip(moves, units, strict=True):
        curvature = (both_ways(move) - twice) * unit
        trace += curvature
        squares += np.square(curvature)
    for one, other in combinations(range(len(shape)), 2):
        twist = both_ways(moves[one] + moves[other]) - both_ways(moves[one] - moves[other])
        squares += np.square(twist) * (units[one] * units[other] / 8)
    return trace, np.sqrt(np.abs(squares - np.square(trace) / len(shape)))


def curvature_reach(size: float, variance: float) -> int:
    """The gap between the cells that a derivative compares."""
    return max(1, int(math.sqrt(variance) / size / 1.4))


def extremes(array: np.ndarray, radii: Shape) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest value within so many cells."""
    low = high = array
    for axis, radius in enumerate(radii):
        for gap in (1, *[2] * (radius - 1), 1) if radius else ():
            here, there = along(axis, slice(-gap)), along(axis, slice(gap, None))
            low, high = np.minimum(low[here], low[there]), np.maximum(high[here], high[there])
    return low, high


def middle(array: np.ndarray, shape: Shape, move: np.ndarray | int = 0) -> np.ndarray:
    """The central cells, or those that lie `move` from them."""
    starts = ((np.array(array.shape) - shape) // 2 + move).tolist()
    return array[tuple(slice(start, start + n) for start, n in zip(starts, shape, strict=True))]


def _passes(start: float, stop: float) -> Iterator[tuple[int, float]]:
    """The gap and outer weight of three-tap filters that add up to a Gaussian.

    The smoother an image is, the further apart the taps may lie, as in the à trous transform.
    """
    while (remaining := stop - start) > 0.01:
        gap = max(1, min(int(2 * math.sqrt(start)), math.ceil(math.sqrt(2 * remaining))))
        weight = min(0.25, remaining / (2 * gap**2))
        start += 2 * weight * gap**2
        yield gap, weight
