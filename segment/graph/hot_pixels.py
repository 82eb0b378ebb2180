"""Clips a camera's hot and dead pixels, which would swamp the mean of any cell that holds one."""

from functools import reduce

import numpy as np

from segment.graph.grid import number_components

_RUN = 3  # Neighbouring pixels. Fewer may be faults that meet by chance.
_FAR = 4  # Times the range. The tip of a sharp bead stays within that.
_CHUNK = 1 << 17  # Pixels that stay in the processor's cache.


def without_hot_pixels(values: np.ndarray, inside: np.ndarray | None) -> np.ndarray:
    """`values`, (*shape, channels), or a copy in which lone pixels far out of range are clipped.

    A channel's range is what runs of pixels reach, so that faults do not stretch it.
    """
    if values.dtype.itemsize == 1:  # Eight bits leave a fault no room to swamp anything.
        return values
    clipped = values
    for index, channel in enumerate(np.moveaxis(values, -1, 0)):
        pixels = channel.reshape(-1) if inside is None else channel[inside]
        least, low, high, most = _ranges(pixels)
        margin = _FAR * (high - low)
        floor, ceiling = np.float64(low - margin), np.float64(high + margin)
        # On a flat ground, lone pixels are all that there is to see.
        if high <= low or (floor <= least and most <= ceiling):
            continue
        far = (channel < floor) | (channel > ceiling)
        lone = _lone(far if inside is None else far & inside)
        clipped = values.copy() if clipped is values else clipped
        clipped[..., index][lone] = channel[lone].astype(np.float64).clip(floor, ceiling)
    return clipped


def _ranges(pixels: np.ndarray) -> tuple[float, float, float, float]:
    """The least value, the lowest and the highest that a whole run reaches, and the greatest."""
    lows, highs = [(np.inf, np.inf)], [(-np.inf, -np.inf)]
    for start in range(0, len(pixels) - _RUN + 1, _CHUNK):
        part = np.ascontiguousarray(pixels[start : start + _CHUNK + _RUN - 1])
        runs = np.lib.stride_tricks.sliding_window_view(part, _RUN).T
        lows.append((part.min(), reduce(np.maximum, runs).min()))
        highs.append((reduce(np.minimum, runs).max(), part.max()))
    (least, low), (high, most) = np.min(lows, axis=0).tolist(), np.max(highs, axis=0).tolist()
    return least, low, high, most


def _lone(far: np.ndarray) -> tuple[np.ndarray, ...]:
    """Where the smallest connected components lie. Larger ones are beads, or lines across rows."""
    pixels = np.flatnonzero(far)
    components = number_components(far).take(pixels)
    return np.unravel_index(pixels[np.bincount(components)[components] < _RUN], far.shape)
